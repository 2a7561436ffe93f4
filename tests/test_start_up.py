"""The package loads its names on first use, so that a command pays only for what it needs."""

import subprocess
import sys

import streamnb


def printed(program):
    return subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout


def test_every_public_name_is_there_after_a_plain_import():
    program = "import streamnb as s; print(s.engine.LABEL, *(n for n in dir(s) if hasattr(s, n)))"
    assert {"label", *streamnb.__all__} <= set(printed(program).decode().split())
    assert not hasattr(streamnb, "Missing")


def test_a_gaussian_replay_loads_neither_the_default_model_nor_a_database(tmp_path):
    (log := tmp_path / "log.csv").write_text("v,label\n1,a\n2,b\n3,a\n")
    program = f"""
import atexit, gc, sys
from streamnb.consumers.cli import main
assert "numpy" not in sys.modules
atexit.register(lambda: print(gc.isenabled(), *sys.modules))
main(["replay", {str(log)!r}, "--model", "gaussian"])
"""
    is_collecting, *modules = printed(program).decode().splitlines()[-1].split()
    assert is_collecting == "True"
    assert "streamnb.models.gaussian" in modules
    assert not {"streamnb.models.auto.core", "sqlite3", "pyarrow"} & set(modules)
