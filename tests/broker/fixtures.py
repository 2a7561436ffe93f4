"""The pytest plugin that gives tests a broker."""

import os
from contextlib import contextmanager

import pytest

from . import LocalBroker, NoBroker, start_broker


@contextmanager
def broker_or_skip(*, local=False):
    try:
        with start_broker(local=local) as broker:
            yield broker
    except NoBroker as advice:
        if os.environ.get("CI", "").lower() in ("true", "1"):
            pytest.fail(str(advice), pytrace=False)
        pytest.skip(str(advice))


@pytest.fixture(scope="session")
def broker():
    """The broker that all tests share; `broker.address` is its host:port."""
    with broker_or_skip() as running:
        yield running


@pytest.fixture(scope="session")
def local_broker(broker):
    """A broker with `stop`, `start` and `restart`: the shared one, if it can be."""
    if isinstance(broker, LocalBroker):
        yield broker
    else:
        with broker_or_skip(local=True) as running:
            yield running
