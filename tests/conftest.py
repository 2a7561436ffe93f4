"""STREAMNB_TEST_INTERPRETED=1 runs the tests on the .py sources, past any compiled build."""

import os
import sys
from importlib.machinery import SOURCE_SUFFIXES, FileFinder, SourceFileLoader

from hypothesis import settings

pytest_plugins = ["tests.broker.fixtures"]


class SourceFinder:
    @staticmethod
    def find_spec(name, path, target=None):
        if not name.startswith("streamnb."):
            return None
        finders = [FileFinder(folder, (SourceFileLoader, SOURCE_SUFFIXES)) for folder in path]
        return next(filter(None, (finder.find_spec(name) for finder in finders)), None)


if os.environ.get("STREAMNB_TEST_INTERPRETED"):
    assert "streamnb" not in sys.modules
    sys.meta_path.insert(0, SourceFinder)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")
