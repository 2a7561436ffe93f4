import ast
import doctest
import importlib
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LIBRARY = sorted((ROOT / "streamnb").rglob("*.py"))


def module_of(path):
    parts = path.relative_to(ROOT).with_suffix("").parts
    parts = parts if parts[0] == "streamnb" else ("streamnb", *parts)
    return importlib.import_module(".".join(parts).removesuffix(".__init__"))


def test_the_build_is_the_one_that_was_asked_for():
    headers = [
        path for folder in ("streamnb", "consumers") for path in (ROOT / folder).rglob("*.pxd")
    ]
    interpreted = [path for path in headers if module_of(path).__file__.endswith(".py")]
    if os.environ.get("STREAMNB_TEST_INTERPRETED"):
        assert interpreted == headers
    elif interpreted == headers and not os.environ.get("CI"):
        pytest.skip("nothing is compiled: install a C compiler, then `make clean test`")
    else:
        assert interpreted == []


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                yield from f"{getattr(node, 'module', '')}.{alias.name}".split(".")


@pytest.mark.parametrize(
    ("folder", "barred"),
    [
        ("", {"consumers", "kafka", "confluent_kafka", "naive_bayes"}),
        ("engine", {"snapshot"}),
        ("models", {"engine", "snapshot"}),
        ("stats", {"models", "engine", "snapshot"}),
    ],
)
def test_imports_run_one_way(folder, barred):
    paths = sorted((ROOT / "streamnb" / folder).rglob("*.py"))
    assert paths
    assert [
        (path.name, name) for path in paths for name in imported_by(path) if name in barred
    ] == []


def test_nothing_outside_the_models_reaches_into_a_core():
    paths = [*LIBRARY, *(ROOT / "consumers").rglob("*.py")]
    outside = [path for path in paths if ROOT / "streamnb" / "models" not in path.parents]
    assert [
        path.name
        for path in outside
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Attribute) and node.attr == "core"
    ] == []


def test_importing_the_library_loads_nothing_heavy():
    code = "import sys; from streamnb import *; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    heavy = {"pandas", "scipy", "sklearn", "matplotlib", "kafka", "confluent_kafka", "pyarrow"}
    assert "streamnb.models" in loaded
    assert heavy.isdisjoint(loaded)


@pytest.mark.parametrize(
    "path", [path for path in LIBRARY if ">>>" in path.read_text("utf-8")], ids=lambda p: p.stem
)
def test_the_examples_in_docstrings(path):
    outcome = doctest.testmod(module_of(path))
    assert outcome.attempted > 0
    assert outcome.failed == 0
