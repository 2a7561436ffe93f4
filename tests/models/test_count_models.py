import itertools
import math

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

from streamnb import BadInput, BernoulliNB, CategoricalNB, ComplementNB, MultinomialNB
from tests.models.support import exactly, frozen, red_and_blue, refused, taught, three_to_one

TOKEN_MODELS = [MultinomialNB, BernoulliNB, ComplementNB]
COUNT_MODELS = [*TOKEN_MODELS, CategoricalNB]


def p_a(model, x):
    return model.predict_proba_one(x)["a"]


@pytest.mark.parametrize(
    ("kind", "more", "x", "expected"),
    [
        (MultinomialNB, [], {"red": 1}, 30 / 41),
        (MultinomialNB, [], {"red": 1, "new": 1}, 30 / 41),
        (MultinomialNB, [], {"new": 5}, 1 / 2),
        (MultinomialNB, [], {"red": 2000, "blue": 1007}, 0.55651789733),
        (MultinomialNB, [], {"red": 0.5}, 1 / (1 + math.sqrt(11 / 30))),
        (MultinomialNB, [({"red": math.nan}, "a")], {"red": 1}, 60 / 71),
        (MultinomialNB, [({"red": 1, "blue": 1}, "c")], {"red": 1}, 60 / 115),
        (MultinomialNB, [({"blue": 1}, "b", 2)], {"red": 1}, 50 / 83),
        (MultinomialNB, [({"green": 1}, "b")], {"red": 1}, 25 / 37),
        (MultinomialNB, [({"ghost": 0}, "a")], {"red": 1}, 20 / 23),
        (MultinomialNB, [({"red": 9}, "a")], {}, 2 / 3),
        (ComplementNB, [], {"red": 1}, 30 / 41),
        (ComplementNB, [], {"red": 1, "new": 1}, 30 / 41),
        (ComplementNB, [({"red": 9}, "a")], {}, 1 / 2),
        (BernoulliNB, [], {"red": 1}, 4 / 5),
        (BernoulliNB, [], {"red": 1, "new": 1}, 4 / 5),
        (BernoulliNB, [({"red": 9}, "a")], {}, 27 / 43),
    ],
)
def test_token_models_by_hand(kind, more, x, expected):
    assert p_a(taught(red_and_blue(kind), more), x) == exactly(expected)


@pytest.mark.parametrize(
    ("more", "x", "expected"),
    [
        ([], {"k": "x"}, 36 / 41),
        ([({"k": None}, "b")], {"k": "x"}, 18 / 23),
        ([({"k": math.nan}, "b")], {"k": "x"}, 18 / 23),
        ([], {"k": "z"}, 3 / 4),
        ([], {"k": None}, 3 / 4),
    ],
)
def test_categorical_by_hand(more, x, expected):
    assert p_a(taught(three_to_one(), more), x) == exactly(expected)


def test_a_fractional_weight():
    model = taught(MultinomialNB(), [({"red": 9}, "a", 0.5), ({"blue": 1}, "b")])
    assert p_a(model, {"red": 1}) == exactly(33 / 59)


def test_a_huge_count_keeps_equal_classes_equal():
    model = taught(MultinomialNB(), [({"t": 1, "u": 1}, y) for y in "ab"])
    assert model.predict_proba_one({"t": 1e17}) == {"a": 0.5, "b": 0.5}


@pytest.mark.parametrize("kind", COUNT_MODELS)
@pytest.mark.parametrize("alpha", [-1, math.nan, "1"])
def test_a_bad_alpha_is_refused(kind, alpha):
    with pytest.raises(BadInput, match="alpha"):
        kind(alpha=alpha)


@pytest.mark.parametrize("kind", TOKEN_MODELS)
def test_without_smoothing(kind):
    model = red_and_blue(kind, alpha=0)
    assert model.predict_proba_one({"red": 1}) == {"a": 1, "b": 0}
    assert model.predict_proba_one({"red": 1, "blue": 1}) == {"a": 0.5, "b": 0.5}


def test_without_smoothing_all_impossible_gives_the_prior():
    rows = [({"j": 1, "k": 1}, "a")] * 3 + [({"j": 2, "k": 2}, "b")]
    assert p_a(taught(CategoricalNB(alpha=0), rows), {"j": 1, "k": 2}) == exactly(3 / 4)


def test_small_integer_types_do_not_wrap():
    model = taught(MultinomialNB(), [({"red": np.uint8(200)}, "a")] * 2 + [({"blue": 1}, "b")])
    assert model.p_feature_given_class("red", "a") == exactly(401 / 402)


@pytest.mark.parametrize("kind", TOKEN_MODELS)
def test_an_empty_first_document(kind):
    assert taught(kind(), [({}, "a")]).predict_proba_one({"red": 1}) == {"a": 1.0}


@pytest.mark.parametrize("kind", [MultinomialNB, ComplementNB])
@pytest.mark.parametrize("count", [-2, math.inf])
def test_a_bad_count_is_refused(kind, count):
    model = red_and_blue(kind)
    with refused(model, "'red'", str(count)):
        model.learn_one({"new": 1, "red": count}, "a")
    with refused(model, "'red'", str(count)):
        model.predict_one({"red": count})
    with refused(model, "row 1", str(count)):
        model.learn_many(np.array([[1, 1], [1, count]]), ["a", "b"])


@pytest.mark.parametrize("kind", TOKEN_MODELS)
@pytest.mark.parametrize("x", [{"new": 1}, {"new": 0}, {"red": 2, "new": 3}, "new red words"])
@pytest.mark.parametrize("label", ["a", "c"])
def test_unlearning_forgets_new_tokens_and_classes(kind, x, label):
    model = taught(red_and_blue(kind), [(x, label)])
    model.unlearn_one(x, label)
    assert frozen(model) == frozen(red_and_blue(kind))


@pytest.mark.parametrize("kind", TOKEN_MODELS)
@pytest.mark.parametrize(("x", "y"), [({"blue": 1}, "a"), ({"new": 1}, "a"), ({}, "a"), ({}, "c")])
def test_a_row_that_was_never_learned_cannot_be_unlearned(kind, x, y):
    model = red_and_blue(kind)
    with refused(model, "cannot unlearn"):
        model.unlearn_one(x, y)


def test_bernoulli_keeps_no_count_above_its_class():
    model = taught(BernoulliNB(), [({"t": 1}, "a")] * 2)
    with refused(model, "cannot unlearn"):
        model.unlearn_one({}, "a")


def test_tokens_that_come_and_go_leave_nothing_behind():
    model = red_and_blue()
    for token in range(3000):
        model.learn_one({token: 1}, "a")
        model.unlearn_one({token: 1}, "a")
    assert model.core.vocabulary.count < 2100
    assert frozen(model) == frozen(red_and_blue())


def test_a_frame_with_fewer_columns_is_left_alone():
    frame = pd.DataFrame({"red": [1]})
    assert red_and_blue(BernoulliNB).predict_proba_many(frame)["a"][0] == exactly(4 / 5)
    assert list(frame.columns) == ["red"]


@pytest.mark.parametrize("kind", TOKEN_MODELS)
def test_text_tokens_and_counts_are_the_same_record(kind):
    forms = [
        "Win, WIN now",
        ["win", "now", "win"],
        {"now": 1, "win": 2},
        {"a": "win", "b": "now win"},
    ]
    assert len({frozen(taught(kind(), [(x, "a")])) for x in forms}) == 1


@pytest.mark.parametrize("batch", [["red red", "blue"], [["red", "red"], ["blue"]]])
@pytest.mark.parametrize("form", [list, pd.Series])
def test_batches_of_texts_and_of_token_lists(batch, form):
    model = MultinomialNB()
    model.learn_many(form(batch), ["a", "b"])
    assert list(model.predict_many(form(batch))) == ["a", "b"]
    assert model.p_feature_given_class("red", "a") == exactly(3 / 4)


def test_an_over_long_text_is_refused():
    model = red_and_blue()
    assert p_a(model, "red".ljust(1_000_000)) == exactly(30 / 41)
    with refused(model, "'body'", "1,000,001"):
        model.learn_one({"body": "red".ljust(1_000_001)}, "a")


def test_categories_follow_pythons_equality():
    model = taught(CategoricalNB(), [({"k": 1}, "a"), ({"k": "1"}, "b"), ({"k": (1, "x")}, "c")])
    for value, label in [(1.0, "a"), (True, "a"), (np.int8(1), "a"), (np.str_("1"), "b")]:
        assert model.predict_proba_one({"k": value})[label] == exactly(1 / 2)
    assert model.predict_one({"k": (True, "x")}) == "c"


@pytest.mark.parametrize("value", [[1], {"a": 1}, {1}, object()], ids=type)
def test_a_category_must_be_a_single_value(value):
    model = three_to_one()
    with refused(model, "'k'"):
        model.learn_one({"new": 1, "k": value}, "a")


def test_explanations_name_tokens_as_they_were_given():
    names = ["é\ud800", 7, ("new", "york"), 2.5, -(2**70)]
    model = taught(MultinomialNB(), [(dict.fromkeys(names, 1), "a"), ({"other": 1}, "b")])
    assert set(model.explain_one(dict.fromkeys(names, 1)).shares) == set(names)


def test_describe_ranks_the_telling_tokens():
    rows = [("the cash prize", "spam"), ("the cash", "spam"), ("the lunch", "ham")]
    telling = taught(MultinomialNB(), rows).describe()["telling"]
    assert list(telling["spam"]) == ["cash", "prize"]
    assert next(iter(telling["ham"])) == "lunch"


@pytest.mark.parametrize("kind", COUNT_MODELS)
def test_a_tie_goes_to_the_first_label_however_it_was_rounded(kind):
    rng, rows = np.random.default_rng(0), np.array(list(itertools.product([0, 1], repeat=4)))
    form, ties = np.asarray if kind is CategoricalNB else scipy.sparse.csr_array, 0
    for _ in range(15):
        model = kind()
        model.learn_many(rng.integers(2, size=(3, 4)), [2, 0, 1])
        chances = model.predict_proba_many(rows).round(9)
        ties += np.sum(np.sort(chances)[:, 1] == chances.max(axis=1))
        expected = chances.argmax(axis=1).tolist()
        assert [model.predict_one(dict(enumerate(row))) for row in rows.tolist()] == expected
        assert model.predict_many(form(np.tile(rows, (200, 1))))[:16].tolist() == expected
    assert ties > 10


@pytest.mark.filterwarnings("error")
def test_codes_may_be_half_floats():
    model = CategoricalNB()
    model.learn_many(np.array([[0], [1]], np.float16), ["a", "b"])
    assert model.predict_one({0: 1}) == "b"


@pytest.mark.parametrize("kind", [MultinomialNB, ComplementNB, BernoulliNB])
def test_tags_that_pandas_read_from_parquet_are_tokens(tmp_path, kind):
    records, labels = [{"tags": ["a", "b"]}, {"tags": []}, {"tags": ["c"]}], ["x", "x", "y"]
    pd.DataFrame(records).to_parquet(tmp_path / "tags.parquet")
    frame, by_frame, by_dicts = pd.read_parquet(tmp_path / "tags.parquet"), kind(), kind()
    by_frame.learn_many(frame, labels)
    by_dicts.learn_many(records, labels)
    expected = by_dicts.predict_proba_many(records)
    assert by_frame.predict_proba_many(frame).to_numpy().tolist() == expected.tolist()
