import subprocess
import sys

import pytest
from click.testing import CliRunner

import streamnb
from streamnb.consumers.cli import COMMANDS, main


def run(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_is_listed_and_has_help(name):
    assert f"\n  {name} " in run("--help").stdout
    assert "--config" in run(name, "--help").stdout


@pytest.mark.parametrize(("compiled", "word"), [(True, "compiled"), (False, "interpreted")])
def test_the_build_is_told(compiled, word, monkeypatch):
    monkeypatch.setattr(streamnb, "COMPILED", compiled)
    assert run("--version").stdout.endswith(f"({word})\n")
    assert run("inspect", "missing").stderr.count("interpreted") == (0 if compiled else 1)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["inspect", "no\x1bne"], 1, "no\\x1bne: No such file"),
        (["inspect", __file__], 1, "is not a streamnb snapshot"),
        (["inspect"], 2, "SNAPSHOT"),
        (["inpsect"], 2, "Did you mean 'inspect'?"),
    ],
)
def test_a_failure_is_one_line(arguments, status, message, monkeypatch):
    monkeypatch.setattr(streamnb, "COMPILED", True)
    result = run(*arguments)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (status, "", 1)
    assert message in result.stderr


def test_it_runs_as_a_module_and_imports_only_what_the_command_needs():
    command = [sys.executable, "-X", "importtime", "-m", "streamnb.consumers.cli", "inspect", "-h"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stdout.startswith("Usage: streamnb inspect")
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"kafka", "confluent_kafka", "pandas", "scipy", "sklearn"}
