"""`top` and `min_confidence` change what is published, and nothing else."""

import random

import pytest

from streamnb import BadInput, Engine, GaussianNB, load, save
from streamnb.engine import decode_entry, encode_entry


def records(count=300, classes=6):
    chance = random.Random(0)
    for id in range(count):
        c = chance.randrange(classes)
        yield {"id": id, "x": chance.gauss(c, 1), "label": f"c{c}"}


def trained(**settings):
    engine = Engine(GaussianNB(), **settings)
    for record in records():
        engine.process(record)
    return engine


@pytest.mark.parametrize("top", [1, 3, 6, 50])
def test_top_gives_the_likeliest_in_order(top):
    whole, cut = trained(), trained(top=top)
    for x in (-3, 0.5, 2.5, 4, 1e6):
        ranked = sorted(whole.predict_proba_one({"x": x}).items(), key=lambda e: (-e[1], e[0]))
        assert list(cut.process({"x": x}).probabilities.items()) == ranked[:top]


def test_an_unsure_prediction_is_empty_and_says_why():
    engine = trained(min_confidence=0.6, reasons=1)
    unsure, sure = engine.process({"x": 2.5}), engine.process({"x": -3})
    assert (unsure.status, unsure.prediction, unsure.reasons) == ("predicted", None, None)
    assert "below 0.6" in unsure.reason
    assert unsure.probabilities[unsure.withheld] == max(unsure.probabilities.values()) < 0.6
    assert (sure.prediction, sure.reason) == ("c0", None)
    engine.configure(min_confidence=max(unsure.probabilities.values()))
    assert engine.predict_one({"x": 2.5}) == unsure.withheld


def test_a_class_with_a_threshold_answers_to_that_alone():
    engine = trained(min_confidence=0.99, thresholds={"c1": 0.05})
    assert engine.predict_one({"x": 2.5}) == "c1"
    assert engine.predict_one({"x": 4.5}) is None


def test_the_state_and_the_scores_do_not_depend_on_them():
    plain, picky = trained(), trained(top=1, min_confidence=0.7)
    follower = Engine(GaussianNB(), top=2, min_confidence=0.9)
    for record in records():
        follower.apply(decode_entry(encode_entry(follower.assess(record).entry)))
    assert plain.stats() == picky.stats() == follower.stats()
    assert plain.digest() == picky.digest() == follower.digest()


def test_they_are_saved(tmp_path):
    save(trained(top=2, min_confidence=0.6), tmp_path / "m.snb")
    outcome = load(tmp_path / "m.snb").process({"x": 2.5})
    assert (outcome.prediction, len(outcome.probabilities)) == (None, 2)


@pytest.mark.parametrize(
    "setting", [{"top": -1}, {"min_confidence": 90}, {"min_confidence": float("nan")}]
)
def test_a_value_out_of_range_is_refused(setting):
    with pytest.raises(BadInput, match=next(iter(setting))):
        Engine(GaussianNB(), **setting)
