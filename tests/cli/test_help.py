import pytest

from streamnb.consumers.cli import COMMANDS, main
from tests.consumers.replay.support import run


@pytest.mark.parametrize("name", COMMANDS)
def test_the_help_lists_each_command_and_each_of_its_options_once(name):
    assert f"\n  {name} " in run("--help").stdout
    lines = run(name, "--help").stdout.splitlines()
    listed = [line.split()[0].rstrip(",") for line in lines if line.startswith("  -")]
    options = [p.opts for p in main.get_command(None, name).params if p.opts[0].startswith("-")]
    assert len(listed) == len(options) + 1
    assert all(set(flags) & set(listed) for flags in options)


def test_options_are_grouped_by_job_with_the_required_ones_first():
    decisions = (
        run("replay", "--help").stdout.split("Decide what is published:")[1].split("\n\n")[0]
    )
    assert "--top" in decisions
    assert "--encoding" not in decisions
    serve = run("serve", "--help").stdout
    assert serve.index("--input") < serve.index("--output") < serve.index("--label FIELD")
