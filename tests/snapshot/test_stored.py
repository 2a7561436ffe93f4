"""What a released version stored opens whole. The textbook five also go on learning alike."""

import json
from pathlib import Path

import numpy as np
import pytest

from streamnb import Engine, load, save
from streamnb.engine import decode_entry
from streamnb.engine.packing import unpack
from streamnb.engine.waiting.runs import encode_run
from streamnb.engine.waiting.runs import runs as runs_of
from streamnb.models import DEFAULT_MODEL, MODELS
from streamnb.snapshot import SnapshotError, digest, from_bytes, to_bytes
from streamnb.snapshot.frames import FORMAT, read_frames

FIXTURES = Path(__file__).parents[1] / "fixtures"
STORED = sorted(FIXTURES.glob("format-*/*.snb"))
TEXTBOOK = [path for path in STORED if path.stem in MODELS.keys() - {DEFAULT_MODEL}]
# These belong to a way of learning, and are not among what was learned from the records.
TRAINING = {"evidence", "pacer"}
# Under a half-life, format 1 also had two bell curves of each class's last few records.
SHORT_MEMORIES = {("numbers", "normals", 1), ("numbers", "normals", 2)}


def each(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda p: f"{p.parent.name}/{p.stem}")


def as_stored(path):
    """The first frame and the rows of the kept events, with no migration."""
    with path.open("rb") as file:
        head, *runs = map(unpack, read_frames(file, path.name)[1])
    return head, [row for _, rows in runs for row in rows]


def arrays_in(tree, place=()):
    if isinstance(tree, np.ndarray):
        yield place, tree
    elif isinstance(tree, dict | list):
        for key, part in tree.items() if isinstance(tree, dict) else enumerate(tree):
            yield from arrays_in(part, (*place, key))


def values_in(array):
    """NaN would equal nothing."""
    return {value if value == value else None for value in array.ravel().tolist()}


def went_on(path):
    """The engine after the fixture's entries and records, its answers, and those of the past."""
    subject = load(path)
    engine = subject if isinstance(subject, Engine) else Engine(subject)
    *steps, end = map(json.loads, path.with_suffix(".jsonl").read_text().splitlines())
    answers = []
    for step in steps:
        if "entry" in step:
            assert engine.apply(decode_entry(bytes.fromhex(step["entry"]))) is None
        else:
            answers.append((engine.process(step["record"]).probabilities, step["probabilities"]))
    return engine, answers, end


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_each_format_has_a_snapshot_of_each_model_and_of_an_engine(number):
    stored = {path.stem for path in STORED if path.parent.name == f"format-{number}"}
    assert stored == {*MODELS, "engine"}


@each(STORED)
def test_every_stored_count_and_moment_is_still_held(path):
    stored = as_stored(path)[0]["model"]
    subject = load(path)
    state = (subject.model if isinstance(subject, Engine) else subject).to_state()
    assert state["kind"] == stored["kind"]
    assert state["settings"].items() >= stored["settings"].items()
    for name in ("examples", "clock", "fields"):
        assert state["learned"][name] == stored["learned"][name]
    assert state["learned"]["classes"]["labels"] == stored["learned"]["classes"]["labels"]
    held = set().union(*[values_in(array) for _, array in arrays_in(state)])
    arrays = [found for found in arrays_in(stored["learned"]) if TRAINING.isdisjoint(found[0])]
    arrays = [(place, array) for place, array in arrays if place[:3] not in SHORT_MEMORIES]
    assert arrays
    assert [place for place, array in arrays if not held >= values_in(array)] == []


@each([path for path in STORED if path.stem == "engine"])
def test_every_stored_event_is_still_kept(path):
    head, rows = as_stored(path)
    engine = load(path)
    assert len(rows) > 50
    runs = map(unpack, map(encode_run, runs_of(engine.capture().events())))
    assert [row[:9] for _, kept in runs for row in kept] == rows
    assert engine.version == head["engine"]["version"]
    assert engine.stats()["counts"].items() >= head["engine"]["counts"].items()


@each(STORED)
def test_a_stored_snapshot_still_knows_its_classes_and_takes_its_journal(path):
    engine, answers, end = went_on(path)
    agree = [max(now, key=now.get) == max(then, key=then.get) for now, then in answers if then]
    assert sum(agree) >= 0.9 * len(agree) > 0
    assert engine.stats()["examples"] == end["examples"]
    assert engine.stats()["counts"].items() >= end["counts"].items()


@each(TEXTBOOK)
def test_a_textbook_model_goes_on_learning_alike(path):
    for now, then in went_on(path)[1]:
        # Not bit for bit, because another platform's log and exp round differently.
        assert now == pytest.approx(then, rel=1e-9)


@each(STORED)
def test_a_migrated_state_is_stored_and_opened_unchanged(path):
    subject = load(path)
    assert digest(from_bytes(to_bytes(subject)).subject) == digest(subject)


def test_a_migration_that_cannot_finish_is_refused_and_changes_nothing(tmp_path, monkeypatch):
    path = tmp_path / "old.snb"
    monkeypatch.setattr("streamnb.snapshot.frames.FORMAT", 1)
    monkeypatch.setattr(MODELS[DEFAULT_MODEL], "to_state", lambda _: {"kind": DEFAULT_MODEL})
    save(MODELS[DEFAULT_MODEL](), path)
    monkeypatch.undo()
    before = path.read_bytes()
    with pytest.raises(SnapshotError, match=r"old\.snb holds a state that this streamnb cannot"):
        load(path)
    assert path.read_bytes() == before
