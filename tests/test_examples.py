import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from tests.data import data_file

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def run(capsys, monkeypatch):
    def lines_of(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        return capsys.readouterr().out.splitlines()

    return lines_of


def figure(line):
    return float(line.split()[-1])


def test_iris(run):
    assert run("iris.py") == ["accuracy 0.96", "[[50  0  0]", " [ 0 47  3]", " [ 0  3 47]]"]


def test_weather(run):
    rainy, *overcast = run("weather.py")
    assert rainy == "P(yes | rainy) = 0.40"
    share = 4 / 14
    likelihoods = [
        (0, 4 / 9),
        (1 / 8, 5 / 12),
        (0.1 * share, 0.9 * 4 / 9 + 0.1 * share),
        (10 * share / 15, (4 + 10 * share) / 19),
        (1.5 * share / 5, (3.25 + 2.25 * share) / 9),
    ]
    expected = [f"{5 * no / (5 * no + 9 * yes):.3f}" for no, yes in likelihoods]
    assert [line.split()[-2] for line in overcast] == expected


def test_spam_counts(run):
    assert figure(*run("spam_counts.py")) == pytest.approx(0.925, abs=0.01)


def test_pima(run):
    assert figure(*run("pima.py", data_file("pima.jsonl.gz"))) >= 0.709


def test_one_row_per_class(run):
    assert run("one_row_per_class.py") == ["class 6"]


def test_dask_backfill():
    command = [sys.executable, EXAMPLES / "dask_backfill.py"]
    records, accuracy = subprocess.check_output(command, text=True).splitlines()
    assert records == "2,000,000 records"
    assert figure(accuracy) == pytest.approx(0.714, abs=0.02)  # The best that these classes allow.
