import pytest

from tests.consumers.codecs.mock_registry import MockRegistry


@pytest.fixture
def server():
    with MockRegistry() as running:
        yield running
