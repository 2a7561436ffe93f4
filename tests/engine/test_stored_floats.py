"""Format 1 spelled the label 1.0 as "1.0", and the id 7.0 as "7.0"."""

from pathlib import Path

import pytest

from streamnb import Engine, GaussianNB, load
from streamnb.engine import Entry

# Saved by 0.1.0, with three records each of 0.0 and 1.0, the default label "0.0" and a threshold
# for "1.0". The events 7.0 and 8.0 wait, and so does the label 1.0 for the event 9.0.
STORED = Path(__file__).parent / "stored" / "whole-floats-format-1.snb"


@pytest.mark.parametrize("spell", [int, float, str, "{}.0".format])
def test_new_labels_join_the_stored_events_and_classes(spell):
    engine = load(STORED)
    engine.process({"id": spell(7), "label": spell(1)})
    outcome = engine.process({"id": spell(9), "v": 4})
    assert (outcome.prediction, list(outcome.probabilities)) == ("1.0", ["0.0", "1.0"])
    for second in range(200, 206):
        engine.process({"v": 4, "label": spell(1), "t": second})
    assert engine.model.class_counts == {"0.0": 4, "1.0": 11}
    stats = engine.stats()
    assert (stats["waiting"], stats["early_labels"], stats["accuracy"]) == (0, 0, 1)


def test_a_stored_journal_that_told_them_apart_keeps_its_events_and_gives_one_class():
    engine = Engine(GaussianNB())
    for id, label in [("7", "1"), ("7.0", None), ("8", "1.0")]:
        engine.apply(Entry(None, id, label, 1.0, {"v": 1}, None, (), []))
    assert engine.model.class_counts == {"1": 2}
    engine.process({"id": 7.0, "label": 1.0})
    assert engine.model.class_counts == {"1": 3}
    assert engine.stats()["waiting"] == 0


def test_settings_may_spell_a_class_with_a_point():
    engine = Engine(GaussianNB(), thresholds={"1.0": 0})
    declared = Engine(GaussianNB(priors={0.0: 0.5, 1.0: 0.5}), classes=["0.0", "1.0"])
    for each in (engine, declared):
        for v in range(6):
            each.process({"v": v % 2 + v / 100, "label": v % 2})
    assert engine.process({"v": 0}).prediction == "1"
    assert declared.model.class_counts == {0.0: 3, 1.0: 3}
