"""Snapshots and journal entries that an earlier version wrote still give the same predictions."""

import json
from pathlib import Path

import pytest

from streamnb import Engine, load
from streamnb.engine import decode_entry
from streamnb.models import MODELS
from streamnb.snapshot.frames import FORMAT

FIXTURES = Path(__file__).parents[1] / "fixtures"
STORED = sorted(FIXTURES.glob("format-*/*.snb"))


def test_the_current_format_has_a_snapshot_of_each_model_and_of_an_engine():
    names = {path.stem for path in STORED if path.parent.name == f"format-{FORMAT}"}
    assert names == {*MODELS, "engine"}


@pytest.mark.parametrize("path", STORED, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_stored_snapshot_goes_on_as_it_did(path):
    subject = load(path)
    assert isinstance(subject, MODELS.get(path.stem, Engine))
    engine = subject if isinstance(subject, Engine) else Engine(subject)
    *steps, end = map(json.loads, path.with_suffix(".jsonl").read_text().splitlines())
    for step in steps:
        if "entry" in step:
            assert engine.apply(decode_entry(bytes.fromhex(step["entry"]))) is None
        else:
            # Not bit for bit, because another platform's log and exp round differently.
            expected = pytest.approx(step["probabilities"], rel=1e-9)
            assert engine.process(step["record"]).probabilities == expected
    assert engine.stats()["examples"] == end["examples"]
    assert engine.stats()["counts"].items() >= end["counts"].items()
