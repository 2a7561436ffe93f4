"""Runs the commands of docs/fraud.md as they are written."""

import json
import os
import re
import runpy
import shlex
import subprocess
from contextlib import chdir, closing
from pathlib import Path

import pytest

from streamnb import load
from streamnb.consumers.kafka.clients import connect
from tests.consumers.kafka.live import STREAMNB
from tests.consumers.kafka.support import eventually, new_topic, read_all, unique

ROOT = Path(__file__).parents[1]
BLOCKS = re.findall(r"```(\w*)\n(.*?)```", (ROOT / "docs" / "fraud.md").read_text(), re.DOTALL)


def blocks(language):
    return [text for kind, text in BLOCKS if kind == language]


def command(name):
    lines = "".join(blocks("sh")).replace("\\\n", "").splitlines()
    return next(STREAMNB + words[1:] for words in map(shlex.split, lines) if words[1] == name)


@pytest.fixture(scope="module")
def replayed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fraud")
    (folder / "fraud.toml").write_text(*blocks("toml"))
    with chdir(folder):
        runpy.run_path(str(ROOT / "examples" / "fraud_log.py"), run_name="__main__")
    return folder, subprocess.check_output(command("replay"), cwd=folder, text=True)


def test_history_finds_the_cards_and_the_terminals(replayed):
    assert load(replayed[0] / "trained.snb").model.describe()["entities"] == ["card", "terminal"]


def test_the_replay_prints_the_thresholds_that_are_shown(replayed):
    def figures(text):
        table = text[text.index("the least cost") :].partition("The cheapest")[0]
        return [float(number) for number in re.findall(r"\d\.\d+", table)]

    assert figures(replayed[1]) == pytest.approx(figures(blocks("")[-1]), abs=0.01)


@pytest.mark.broker
def test_a_worker_goes_on_from_the_replay_and_is_rolled_back(replayed, broker):
    folder = replayed[0]
    with closing(connect(broker.address)) as client, closing(client.producer()) as producer:
        topics = {name: new_topic(client) for name in ("INPUT", "LABELS", "OUTPUT")}
        names = {**topics, "APP": unique("fraud"), "BOOTSTRAP_SERVERS": broker.address}
        environment = os.environ | {f"STREAMNB_{name}": value for name, value in names.items()}
        place = {"cwd": folder, "env": environment}

        def send(topic, **record):
            value = json.dumps({"at": "2026-04-01 00:00:00", **record}).encode()
            producer.send(topics[topic], None, value)
            producer.flush()

        def frauds():
            subprocess.run([*command("export")[:-1], "now.snb"], check=True, **place)
            return load(folder / "now.snb").model.class_counts["fraud"]

        worker = subprocess.Popen(command("serve"), **place)
        try:
            send("INPUT", id="new", card="c631", amount=900, shop="gift cards", device="new")
            (answer,) = eventually(lambda: read_all(client, topics["OUTPUT"]))
            assert json.loads(answer.value)["prediction"] == "fraud"
            subprocess.run(command("export"), check=True, **place)
            before = load(folder / "trained.snb").model.class_counts["fraud"]
            send("LABELS", payment="p199999")
            eventually(lambda: frauds() == before + 1)
            subprocess.run(command("rollback"), check=True, **place)
            assert frauds() == before
        finally:
            worker.kill()
            worker.wait()
