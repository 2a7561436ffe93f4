"""Thresholds, reasons, running metrics and the settings' own checks."""

import math

import pytest

from streamnb import BadInput, Engine, GaussianNB
from streamnb.models import MODELS
from tests.engine.streams import examples, trained


@pytest.mark.parametrize(
    ("thresholds", "prediction"),
    [
        ({}, "b"),
        ({"a": 0.017}, "a"),
        ({"a": 0.018}, "b"),
        ({"b": 0.99}, "a"),
        ({"a": 0.01, "b": 0.5}, "b"),
        ({"a": 0.5, "b": 0.99}, "b"),
        ({"unseen": 0.0}, "b"),
    ],
)
def test_thresholds_decide_and_leave_probabilities_alone(thresholds, prediction):
    outcome = trained(thresholds=thresholds).process({"v": 4})
    assert outcome.prediction == prediction
    assert outcome.probabilities["b"] == pytest.approx(0.98201379)


def test_a_threshold_is_reached_by_an_equal_probability():
    assert trained(thresholds={"b": 0.5}).process({"v": 3}).prediction == "b"


def test_reasons_are_the_terms_that_speak_most_for_the_prediction():
    engine = Engine(GaussianNB(), reasons=2)
    for v, label in [(0, "a"), (2, "a"), (4, "b"), (6, "b")]:
        engine.process({"p": v, "q": v, "r": v, "s": v, "label": label})
    reasons = engine.process({"p": 4, "q": 1, "r": 6, "s": 3.5}).reasons
    assert list(reasons.items()) == [("r", pytest.approx(12)), ("p", pytest.approx(4))]
    engine.configure(thresholds={"a": 0})
    assert engine.process({"p": 6, "q": 1}).reasons == {"q": pytest.approx(8)}


@pytest.mark.parametrize("kind", MODELS)
def test_every_model_gives_reasons(kind):
    engine = Engine(MODELS[kind](), reasons=2)
    outcomes = [engine.process(x | {"label": label}) for x, label in examples(kind, 200)]
    assert {len(outcome.reasons) for outcome in outcomes[100:]} - {0, 1} == {2}
    assert all(share > 0 for outcome in outcomes[100:] for share in outcome.reasons.values())


def test_metrics_equal_a_recount():
    engine = Engine(GaussianNB())
    scored = [(engine.process(x | {"label": y}), y) for x, y in examples("gaussian", 3000)]
    scored = [(outcome, y) for outcome, y in scored if outcome.prediction is not None]
    hits = [outcome.prediction == y for outcome, y in scored]
    losses = [-math.log(max(outcome.probabilities.get(y, 0), 1e-15)) for outcome, y in scored]
    fading = [2 ** (n / 1000) for n in range(len(scored))]
    both = sum(outcome.prediction == y == "b" for outcome, y in scored)
    stats = engine.stats()
    assert stats["accuracy"] == sum(hits) / len(hits)
    assert stats["log_loss"] == pytest.approx(sum(losses) / len(losses))
    recent = sum(loss * weight for loss, weight in zip(losses, fading, strict=True)) / sum(fading)
    assert stats["recent_log_loss"] == pytest.approx(recent)
    assert stats["classes"]["b"]["recall"] == both / sum(y == "b" for _, y in scored)
    assert stats["classes"]["b"]["precision"] == both / sum(o.prediction == "b" for o, _ in scored)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"lable": "y"}, "unknown field `lable`"),
        ({"time": "k", "id": "k"}, "only one of"),
        ({"label_wait": 0}, "label_wait"),
        ({"label_wait": float("nan")}, "label_wait"),
        ({"max_waiting": 0}, "max_waiting"),
        ({"max_waiting": 2**63}, "max_waiting"),
        ({"reasons": 2**63}, "reasons"),
        ({"thresholds": {"a": 1.5}}, "from 0 to 1"),
        ({"thresholds": {"a": "high"}}, "thresholds"),
        ({"classes": "a,b"}, "must be a list"),
        ({"classes": ["a"]}, "two or more"),
        ({"classes": ["a", "b"], "default_label": "c"}, "not among the classes"),
    ],
)
def test_bad_settings_are_refused_by_name(settings, message):
    with pytest.raises(BadInput, match=message):
        Engine(GaussianNB(), **settings)


def test_the_label_may_be_the_field_that_is_the_id_by_default():
    engine = Engine(GaussianNB(), label="id")
    engine.process({"v": 1, "id": "a"})
    assert engine.model.classes_ == ["a"]


def test_ignoring_the_id_field_turns_ids_off():
    engine = trained(ignore=["id"])
    for _ in range(2):
        assert engine.process({"v": 1, "id": 1, "label": "a"}).features == {"v": 1}
    assert engine.stats()["examples"] == 6


def test_a_word_is_given_as_a_reason_with_its_field():
    engine = Engine(MODELS["auto"](), reasons=5)
    for n in range(200):
        text = f"you won a prize {n}" if n % 2 else f"see you at lunch {n}"
        engine.process({"body": text, "label": n % 2})
    assert "body: prize" in engine.process({"body": "a big prize"}).reasons


def test_settings_are_read_as_their_options_are():
    engine = trained(label_wait="1d 12h")
    assert engine.settings.label_wait == 36 * 3600
    with pytest.raises(BadInput, match="thresholds names 'B', but the model's class is 'b'"):
        engine.configure(thresholds={"B": 0.1})
    assert engine.settings.thresholds == {}
