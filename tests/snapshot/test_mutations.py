import json
import subprocess
import sys


def test_mutated_snapshots_and_entries_give_a_value_or_a_clear_error(pytestconfig):
    command = [sys.executable, "-m", "tests.snapshot.mutations", "200", "0"]
    results = json.loads(subprocess.check_output(command, cwd=pytestconfig.rootpath, timeout=120))
    assert len(results) == 4
    assert min(results.values()) > 30
