"""Replay's figures do not depend on what it holds in memory."""

import json
import random

import pytest
from click.testing import CliRunner

from streamnb.consumers.cli import main
from streamnb.consumers.replay import backlog
from streamnb.engine import Store
from streamnb.engine.waiting import store


@pytest.fixture
def little_memory(monkeypatch):
    def shrink():
        monkeypatch.setattr(store, "MEMORY_BYTES", 20_000)
        monkeypatch.setattr(backlog, "IN_MEMORY", 20)
        monkeypatch.setattr(backlog, "FETCHED", 5)

    return shrink


def test_a_backlog_is_a_heap(little_memory):
    little_memory()
    chance, heap, plain = random.Random(0), backlog.Backlog(Store()), []
    for serial in range(3000):
        plain.append((serial // 10 + chance.randrange(100), serial, f"id {serial}"))
        heap.push(plain[-1])
        plain.sort()
        asked = chance.choice(plain)
        assert heap.moment_of(asked[2]) == asked[0]
        while serial % 7 == 0 and (row := heap.pop_before(serial // 10)):
            assert row == plain.pop(0)
            assert heap.moment_of(row[2]) is None
        assert heap.first() == (plain[0] if plain else None)
        assert len(heap.heap) <= 30
    assert len(plain) > 300


def write(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


@pytest.mark.parametrize("is_delayed", [False, True])
def test_the_summary_is_the_same_with_little_memory(tmp_path, little_memory, is_delayed):
    chance, records = random.Random(0), []
    for n in range(3000):
        label = "fraud" if chance.random() < (0.2 if n < 800 else 0.7) else "fine"
        event = {"id": n, "t": 1e9 + n, "v": chance.gauss(label == "fraud", 1)}
        records.append(event | {"label": label} if is_delayed else event)
        if label == "fraud" and not is_delayed:
            records.append({"id": n, "t": 1e9 + n + chance.randrange(1, 400), "label": label})
            if n % 9 == 0:
                records.append({"id": n, "t": 1e9 + n + 450, "label": "fine"})
    log = write(tmp_path / "log.jsonl", sorted(records, key=lambda record: record["t"]))
    late = ["--delay", "300s"] if is_delayed else ["--default-label", "fine"]
    options = ["--time", "t", "--label-wait", "500s", "--state-dir", tmp_path / "state", *late]

    def summary():
        result = CliRunner().invoke(main, ["replay", str(log), "--json", *map(str, options)])
        assert result.exit_code == 0, result.output
        return {k: v for k, v in json.loads(result.stdout).items() if "second" not in k}

    plain = summary()
    little_memory()
    assert summary() == plain
    assert list((tmp_path / "state").iterdir()) == []
