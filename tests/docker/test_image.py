"""What the Dockerfile installs, against what a worker imports. No image is built."""

import ast
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions, requires
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
DOCKERFILE = (ROOT / "docker" / "Dockerfile").read_text()
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
WORKER = sorted((ROOT / "consumers" / "kafka").rglob("*.py"))
SERVE = """
import importlib, sys
hidden, modules = (argument.split() for argument in sys.argv[1:])
sys.modules.update(dict.fromkeys(hidden))
for module in modules:
    importlib.import_module(module)

from streamnb import load, save
from streamnb.consumers.cli.options.choices import Choices
from streamnb.consumers.cli.options.engine import EngineOptions
from streamnb.models import MODELS
for model in MODELS:
    engine = Choices(EngineOptions(model, None, {}, {"reasons": 2})).build()
    for n in range(3000):
        engine.process({"id": n, "a": n % 2, "b": n % 7, "label": str(n % 2)}, n)
    save(engine, "state")
    assert load("state").process({"a": 1, "b": 3}, n).prediction == "1", model
"""


def installed():
    """The distributions that the image's pip install brings, less those that it removes."""
    extras = re.search(r'"\.\[(.*?)\]"', DOCKERFILE)[1].split(",")
    lines = PROJECT["dependencies"] + [
        line for extra in extras for line in PROJECT["optional-dependencies"][extra]
    ]
    names = {"streamnb"}
    while lines:
        wanted = Requirement(lines.pop())
        name = canonicalize_name(wanted.name)
        if name not in names and (not wanted.marker or wanted.marker.evaluate({"extra": ""})):
            names.add(name)
            lines += requires(name) or ()
    return names - set(re.search(r'WITHOUT="(.*?)"', DOCKERFILE)[1].split())


def imported_by(path):
    """Also inside functions, where a login's or a format's library is imported on first use."""
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module


def test_a_worker_needs_nothing_that_the_image_lacks(tmp_path):
    present = installed()
    hidden = [
        package
        for package, sources in packages_distributions().items()
        if present.isdisjoint(map(canonicalize_name, sources))
        and package not in sys.stdlib_module_names
    ]
    assert {"pandas", "pyarrow", "scipy"} <= set(hidden)
    assert {"aws-msk-iam-sasl-signer-python", "botocore", "confluent-kafka"} <= present
    own = [".".join(["streamnb", *path.relative_to(ROOT).with_suffix("").parts]) for path in WORKER]
    modules = {module for path in WORKER for module in imported_by(path)}
    modules |= {name.removesuffix(".__init__") for name in own}
    modules |= {"streamnb.consumers.cli.commands.serve", "google.type.date_pb2"}
    command = [sys.executable, "-c", SERVE, " ".join(hidden), " ".join(sorted(modules))]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
