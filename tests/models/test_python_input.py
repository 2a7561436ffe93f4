"""Frames, labels and calls as Python programs really bring them."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from river import feature_extraction

from streamnb import BadInput, CategoricalNB, GaussianNB, MultinomialNB, NaiveBayes
from streamnb.engine.handover import BYPASSED, take_over
from streamnb.models import MODELS

from .support import frozen, red_and_blue, refused, taught

every_kind = pytest.mark.parametrize("make", MODELS.values(), ids=MODELS)


def polars(columns):
    return pytest.importorskip("polars").DataFrame(columns)


every_frame = pytest.mark.parametrize("frame", [pd.DataFrame, polars, pa.table])
ROWS = [({"height": 1, "width": 0}, "a"), ({"height": 0, "width": 5}, "b")] * 3
BATCH_CALLS = ["predict_many", "predict_proba_many", "joint_log_likelihood_many"]
RECORD_CALLS = ["predict_one", "predict_proba_one", "joint_log_likelihood", "explain_one"]


@every_kind
@every_frame
def test_a_frame_with_none_of_the_models_columns_is_refused(make, frame):
    model = taught(make(), ROWS)
    for call in BATCH_CALLS + RECORD_CALLS:
        with refused(model, "'Height'", "'Width'", "'height'", "'width'"):
            getattr(model, call)(frame({"Height": [1], "Width": [0]}))


@every_kind
@every_frame
def test_a_frame_is_refused_after_learning_an_array(make, frame):
    model = make()
    model.learn_many(np.array([[1, 0], [0, 5]]), ["a", "b"])
    with refused(model, "'height'", "0, 1", "give an array"):
        model.predict_many(frame({"height": [1]}))


@every_kind
def test_numbered_columns_match_an_array_and_not_names(make):
    numbered = pd.DataFrame([[1, 0], [0, 5]])
    with refused(model := taught(make(), ROWS), "0, 1", "'height'"):
        model.predict_many(numbered)
    model = make()
    model.learn_many(numbered.to_numpy(), ["a", "b"])
    assert model.predict_many(numbered).tolist() == ["a", "b"]


@every_kind
@every_frame
def test_one_known_column_is_enough(make, frame):
    model = taught(make(), ROWS)
    table = np.asarray(model.predict_proba_many(frame({"new": [1], "width": [5]})))
    assert table[0, 1] == pytest.approx(model.predict_proba_one({"width": 5})["b"])


@every_frame
def test_a_column_of_objects_matches_its_nested_fields(frame):
    model = taught(NaiveBayes(), [({"shop": x}, y) for x, y in ROWS])
    table = np.asarray(model.predict_proba_many(frame({"shop": [ROWS[1][0]]})))
    assert table[0, 1] == model.predict_proba_one({"shop": ROWS[1][0]})["b"] > 0.5


@every_frame
def test_a_count_model_reads_a_text_column_of_any_name(frame):
    table = np.asarray(red_and_blue().predict_proba_many(frame({"body": [None, "red"]})))
    assert table[:, 0] == pytest.approx([1 / 2, 30 / 41])


@pytest.mark.parametrize("vectoriser", [feature_extraction.BagOfWords, feature_extraction.TFIDF])
def test_a_vectorised_batch_may_hold_only_new_words(vectoriser):
    model = vectoriser() | MultinomialNB()
    model.learn_many(pd.Series(["win cash", "some lunch"]), pd.Series(["spam", "ham"]))
    assert model.predict_proba_many(pd.Series(["never seen"])).to_numpy().tolist() == [[0.5, 0.5]]


@every_kind
@every_frame
def test_a_frame_of_one_row_is_that_record(make, frame):
    def framed(x):
        return frame({name: [value] for name, value in x.items()})

    model, x = taught(make(), [(framed(x), y) for x, y in ROWS]), ROWS[1][0]
    assert frozen(model) == frozen(taught(make(), ROWS))
    for call in RECORD_CALLS:
        assert getattr(model, call)(framed(x)) == getattr(model, call)(x)
    model.unlearn_one(framed(x), "b")
    assert model.class_counts == {"a": 3, "b": 2}


@every_kind
@every_frame
@pytest.mark.parametrize("values", [[], [1, 2]])
def test_any_other_frame_is_not_a_record(make, frame, values):
    model = taught(make(), ROWS)
    with refused(model, f"{len(values)} rows", "predict_many"):
        model.predict_proba_one(frame({"height": values}))
    with refused(model, f"{len(values)} rows", "learn_many"):
        model.learn_one(frame({"height": values}), "a")


def test_a_pandas_row_may_have_a_field_named_columns():
    model = taught(GaussianNB(), [({"columns": 1}, "a"), ({"columns": 9}, "b")])
    assert model.predict_one(pd.Series({"columns": 8})) == "b"


@pytest.mark.parametrize("index", [[0, 1, 2], ["p", "p", "q"], [(0, 1), (0, 2), (1, 1)]], ids=str)
def test_labels_and_weights_in_another_order_are_refused(index):
    X = pd.DataFrame({"v": [0, 1, 9], "y": ["a", "a", "b"], "w": [1, 2, 3]}, pd.Index(index))
    model = GaussianNB()
    for y in (X.y[::-1], X[["y"]][::-1]):
        with refused(model, "y.loc[X.index]", "y.to_numpy()"):
            model.learn_many(X[["v"]], y)
    with refused(model, "w.loc[X.index]"):
        model.learn_many(X[["v"]], X.y, X.w[::-1])
    model.learn_many(X[["v"]], X.y, X.w)
    assert model.class_counts == {"a": 3, "b": 3}


def test_unrelated_indexes_are_paired_by_position():
    model = GaussianNB()
    model.learn_many(pd.DataFrame({"v": [0, 9]}, [7, 1]), pd.Series(["a", "b"]))
    assert model.predict_one({"v": 8}) == "b"


@every_kind
@every_frame
@pytest.mark.parametrize("values", [[2**53 + 1, 2**63 - 1, 3], [2**53 + 1, None, 3]], ids=str)
def test_integers_past_the_precision_of_a_float(make, frame, values):
    column = pd.array(values, "Int64") if frame is pd.DataFrame else values
    model, labels = make(), ["a", "b", "b"]
    model.learn_many(frame({"n": column}), labels)
    by_record = taught(make(), [({"n": n}, y) for n, y in zip(values, labels, strict=True)])
    np.testing.assert_allclose(
        np.asarray(model.predict_proba_many(frame({"n": column}))),
        by_record.predict_proba_many([{"n": n} for n in values]),
    )


@every_kind
def test_predicting_takes_the_keywords_that_rivers_wrappers_pass_on(make):
    model, x = taught(make(), ROWS), ROWS[0][0]
    assert model.predict_one(x, t=3) == "a"
    assert model.predict_proba_one(x, t=3) == model.predict_proba_one(x)


@every_kind
def test_a_copy_of_what_was_learned_keeps_its_settings(make):
    model = taught(make(), ROWS)
    with refused(model, "half_life", "include_attributes"):
        model.clone({"half_life": 5}, include_attributes=True)
    copy = model.clone({"priors": model.priors}, include_attributes=True)
    assert frozen(copy) == frozen(model)
    copy.learn_one(*ROWS[0])
    assert frozen(copy) != frozen(model)


def test_a_fresh_clone_scores_with_the_alpha_that_it_reports():
    with refused(model := red_and_blue(), "alpha from 1.0 to 5.0"):
        model.clone({"alpha": 5}, include_attributes=True)
    fresh = taught(model.clone({"alpha": 5}), [({"red": 9}, "a"), ({"blue": 1}, "b")])
    assert (fresh.alpha, fresh.p_feature_given_class("red", "a")) == (5, pytest.approx(14 / 19))


@pytest.mark.parametrize("method", BYPASSED)
def test_an_engine_refuses_an_override_that_it_would_bypass(method):
    custom = type("Custom", (GaussianNB,), {method: lambda self, *arguments: None})
    patched = GaussianNB()
    setattr(patched, method, print)
    for model in (custom(), type("Heir", (custom,), {})(), patched):
        with pytest.raises(BadInput, match=f"overrides {method}"):
            take_over(model)


@every_kind
@pytest.mark.parametrize(
    ("known", "given"),
    [("1", 1), ("1", 1.0), ("1.0", 1), ("1", np.int8(1)), ("true", True), ("0.5", 0.5), (1, "1")],
)
def test_an_engines_model_has_one_class_for_each_name(make, known, given):
    model, x = taught(make(), [(ROWS[0][0], known), (ROWS[1][0], "0")]), ROWS[0][0]
    take_over(model)
    model.learn_one(x, given)
    model.learn_many([x, x], [given, 0])
    model.merge(taught(make(), [(x, given)]))
    model.unlearn_one(x, given)
    assert model.class_counts == {known: 3, "0": 2}
    assert model.p_class(given) == model.p_class(known) > 0
    with refused(model, "one spelling"):
        model.merge(taught(make(), [(x, 0), (x, "0")]))


@every_kind
def test_a_record_array_is_read_by_its_names(make):
    frame = pd.DataFrame({"v": [0.0, 1, 5, 6], "n": [3, 4, 0, 0]})
    records = frame.to_records(index=False)
    from_frame, from_records = make(), make()
    from_frame.learn_many(frame, list("aabb"))
    from_records.learn_many(records, list("aabb"))
    expected = from_frame.predict_proba_many(frame).to_numpy()
    assert expected[0, 0] > 0.5
    assert (from_frame.predict_proba_many(records) == expected).all()
    assert (from_records.predict_proba_many(frame).to_numpy() == expected).all()
    with pytest.raises(BadInput, match="knows none of them"):
        from_frame.predict_many(frame.add_prefix("x").to_records(index=False))


def test_a_record_arrays_times_stay_times():
    frame = pd.DataFrame({"at": pd.date_range("2024-01-01", periods=48, freq="h", unit="ns")})
    model = NaiveBayes()
    model.learn_many(frame, frame["at"].dt.hour > 11)
    expected = model.predict_proba_many(frame).to_numpy()
    assert (model.predict_proba_many(frame.to_records(index=False)) == expected).all()


def test_bare_texts_are_refused_by_a_model_that_learned_another_field():
    frame = pd.DataFrame({"body": ["win cash", "at lunch"]})
    model = NaiveBayes()
    model.learn_many(frame, ["spam", "ham"])
    with pytest.raises(BadInput, match=r"bare texts.*'body'"):
        model.predict_many(frame["body"])


def test_labels_of_two_types_are_text_in_an_arrow_column():
    model = CategoricalNB()
    model.learn_many([{"v": 1}, {"v": 2}], [0, "other"])
    assert model.predict_many(pa.table({"v": [1, 2]})).to_pylist() == ["0", "other"]
