"""Objects as records, answers as JSON, displays, and predicting with what `load` returns."""

import dataclasses
import json

import attrs
import msgspec
import pandas as pd
import pydantic
import pytest
from fastapi.encoders import jsonable_encoder

from streamnb import (
    BadInput,
    CategoricalNB,
    Engine,
    GaussianNB,
    MultinomialNB,
    NaiveBayes,
    load,
    save,
)
from streamnb.models import MODELS
from streamnb.snapshot import digest


def kinds_of_object(**fields):
    return [
        dataclasses.make_dataclass("Plain", list(fields.items())),
        dataclasses.make_dataclass("Slotted", list(fields.items()), slots=True),
        pydantic.create_model("Checked", **{name: (kind, ...) for name, kind in fields.items()}),
        msgspec.defstruct("Packed", list(fields.items())),
        attrs.make_class("Attributed", list(fields)),
    ]


@pytest.mark.parametrize("model", MODELS.values())
@pytest.mark.parametrize("kind", kinds_of_object(items=int, columns=int))
def test_an_object_is_the_record_of_its_fields(model, kind):
    rows = [{"items": n, "columns": n % 3} for n in range(8)]
    objects, labels = [kind(**row) for row in rows], list("aaaabbbb")
    expected, one, many = model(), model(), model()
    expected.learn_many(rows, labels)
    many.learn_many(objects, labels)
    for each, label in zip(objects, labels, strict=True):
        one.learn_one(each, label)
    assert digest(one) == digest(many) == digest(expected)
    assert one.predict_proba_one(objects[1]) == expected.predict_proba_one(rows[1])
    assert one.predict_many(objects).tolist() == expected.predict_many(rows).tolist()


@pytest.mark.parametrize("kind", kinds_of_object(id=int, user=object, label=object))
def test_an_engine_finds_nested_fields_ids_and_labels_in_objects(kind):
    user = kinds_of_object(age=int)[0]
    engine = Engine(NaiveBayes())
    outcome = engine.process(kind(id=1, user=user(age=30), label=None))
    assert (outcome.id, outcome.features) == (1, {"user.age": 30})
    engine.process(kind(id=1, user=None, label="a"), is_label=True)
    assert engine.model.class_counts == {"a": 1}
    model = NaiveBayes()
    model.learn_one({"user": user(age=30)}, "a")
    assert model.field_names == ["user.age"]


def test_an_unset_field_is_missing():
    kind = msgspec.defstruct("Partial", [("a", int), ("b", object, msgspec.UNSET)])
    assert Engine(GaussianNB()).process(kind(1)).features == {"a": 1}


def mail_engine(**settings):
    engine = Engine(NaiveBayes(), **settings)
    for _ in range(30):
        engine.process({"text": "win cash now $5 <b>", "links": 7, "label": "<spam>"})
        engine.process({"text": "lunch at noon today", "links": 0, "label": "ham"})
    return engine


def test_outcomes_and_explanations_are_json():
    engine = mail_engine(reasons=2)
    outcome = engine.process({"id": 7, "text": "win cash"})
    why = engine.explain_one({"text": "win cash"})
    for answer in (outcome, why, engine.process("no record")):
        plain = answer.to_dict()
        assert jsonable_encoder(answer) == json.loads(json.dumps(plain, allow_nan=False)) == plain
    assert outcome.to_dict()["prediction"] == why.to_dict()["label"] == "<spam>"
    assert why.to_dict()["shares"]["text: cash"] == why.shares["text", "cash"] > 0


def test_infinite_odds_are_null():
    model = CategoricalNB(alpha=0)
    model.learn_many([{"v": "x"}, {"v": "y"}], ["a", "b"])
    assert list(model.explain_one({"v": "x"}).to_dict()["shares"].values()) == [None]
    assert model.explain_one({"v": "x"}).to_dict()["log_odds"] is None
    assert "inf" in model.explain_one({"v": "x"})._repr_html_()


def test_a_notebook_shows_what_was_learned_with_users_text_as_text():
    engine = mail_engine()
    shown, why = engine._repr_html_(), engine.explain_one({"text": "win cash"})._repr_html_()
    assert "60 records" in shown
    for html in (shown, why):
        assert "&lt;spam&gt;" in html
        assert "<spam>" not in html
        assert "cash" in html


@pytest.mark.parametrize("kind", MODELS.values())
def test_every_model_draws_itself(kind):
    model = kind()
    assert "0 records" in model._repr_html_()
    assert "nothing to explain" in model.explain_one({"v": 1})._repr_html_()
    model.learn_many([{"v": 1}, {"v": 0, "w": 2}], ["first", "second"])
    assert "second" in model._repr_html_()
    assert "(prior)" in model.explain_one({"v": 1})._repr_html_()


@pytest.mark.parametrize("whole", [True, False])
def test_what_load_returns_can_predict(tmp_path, whole):
    engine = mail_engine()
    save(engine if whole else engine.model, tmp_path / "m.snb")
    loaded = load(tmp_path / "m.snb")
    frame = pd.DataFrame({"text": ["win cash", "lunch at noon"], "links": [7, 0]}, index=[5, 9])
    assert loaded.predict_many(frame).to_dict() == {5: "<spam>", 9: "ham"}
    assert loaded.predict_proba_many(frame).equals(engine.model.predict_proba_many(frame))
    assert loaded.predict_one(frame.iloc[1]) == loaded.predict_one(frame[1:]) == "ham"
    assert loaded.predict_proba_one({"links": 7}) == engine.model.predict_proba_one({"links": 7})
    assert loaded.explain_one({"text": "cash"}).label == "<spam>"
    with pytest.raises(BadInput):
        loaded.predict_many(pd.DataFrame({"other": [1]}))


def test_an_engine_predicts_without_learning_and_leaves_out_the_label():
    engine = Engine(MultinomialNB())
    engine.process({"text": "spam spam spam", "label": "spam"})
    engine.process({"text": "lunch", "label": "ham"})
    before = engine.digest()
    assert engine.predict_one({"id": 1, "text": "lunch", "label": "spam spam spam"}) == "ham"
    assert engine.digest() == before
    with pytest.raises(BadInput, match="row 1: expected an object"):
        engine.predict_many([{"text": "a"}, 5])
