"""Follows the manual's worked pages as they are written, in an empty folder."""

import csv
import json
import re
import runpy
import shlex
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from streamnb import load
from streamnb.consumers.cli import main
from tests.consumers.replay.support import run

ROOT = Path(__file__).parents[1]
NUMBER = re.compile(r"[-+]?\d[\d,]*(?:\.\d+)?")


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def follow(page):
    """Runs its blocks in order. Returns Python's names, and the requests that it shows."""
    names, requests, printed = {}, [], ""
    text = (ROOT / "docs" / page).read_text()
    for language, block in re.findall(r"```(\w*)\n(.*?)```", text, re.DOTALL):
        if language == "python":
            exec(block, names)
        elif language == "text":
            files = [path.read_text() for path in Path().glob("*.csv")]
            for line in block.splitlines():
                check_shown(line, "\n".join([printed, *files]))
        else:
            for program, *words in map(shlex.split, block.replace("\\\n", "").splitlines()):
                if program == "curl":
                    requests.append(("/" + words[0].partition("/")[2], json.loads(words[2])))
                elif program != "uvicorn":
                    printed = command(program, words)
    return names, requests


def command(program, words):
    if program == "python":
        exec(words[1]) if words[0] == "-c" else runpy.run_path(ROOT / words[0], None, "__main__")
    elif words[0] == "serve":  # It would need a broker, so only its options are checked.
        main.get_command(None, "serve").make_context("serve", words[1:])
    else:
        result = run(*words)
        assert result.exit_code == 0, result.stderr
        return result.stdout
    return ""


def check_shown(line, output):
    """The same words, and figures that are close: the page says that they may differ a little."""

    def parts(text):
        # A threshold moves far where few records lie near it, and a verdict follows its interval.
        text = re.sub(
            r"(--threshold|--min-confidence) .*|(better|worse|may be noise)$", r"\1", text
        )
        figures = [float(found.replace(",", "")) for found in NUMBER.findall(text)]
        return NUMBER.sub("", text).split(), figures

    words, figures = parts(line)
    alike = (parts(each)[1] for each in output.splitlines() if parts(each)[0] == words)
    assert pytest.approx(figures, abs=0.06, rel=0.01) in alike, line


def rows_in(name):
    return list(csv.DictReader(Path(name).read_text().splitlines()))


def test_the_tutorial():
    names, _ = follow("tutorial.md")
    answered = [row for row in rows_in("scores.csv") if row["prediction"]]
    assert 1000 < len(answered) < 1250
    assert sum(row["prediction"] == row["is_phishing"] for row in answered) > 0.9 * len(answered)
    assert names["engine"].predict_one(names["page"]) == "1"
    assert load("sites.snb").model.examples == 1251


def test_routing_tickets():
    names, _ = follow("routing.md")
    sure, nonsense, *_ = routes = rows_in("routes.csv")
    assert (sure["prediction"], nonsense["prediction"]) == ("mobile", "")
    assert 0.8 < sum(bool(row["prediction"]) for row in routes) / 200 < 1
    assert (names["outcome"].prediction, len(names["outcome"].probabilities)) == (None, 3)
    assert names["router"].model.examples == 8001
    assert load("router.snb").model.examples == 8000


def test_the_spam_service():
    names, requests = follow("spam.md")
    with TestClient(names["app"]) as client:
        judged, reported = (client.post(path, json=body).json() for path, body in requests)
        assert (judged["prediction"], len(judged["reasons"])) == ("spam", 3)
        assert reported["status"] == "label"
        assert client.post("/why", json=requests[0][1]).json()["shares"]["text: cash"] > 0
        good = client.post("/messages", json={"id": "m2", "text": "notes of the meeting"})
        assert good.json()["prediction"] == "ham"
        assert client.post("/messages", json={"id": "m" * 2000, "text": "hi"}).status_code == 422
    restarted = load("filter.snb")
    restarted.process({"id": "m2", "label": "ham"})
    assert restarted.model.examples == 5002
