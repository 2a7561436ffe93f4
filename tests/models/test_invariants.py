"""What holds for every model, on seeded random streams."""

import math
import pickle
import random
import sys
import threading

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st
from river import checks

from streamnb import BadInput, load, save
from streamnb.models import MODELS, from_state
from streamnb.models.counts.smoothing import METHODS
from tests.models.support import frozen, refused, taught

SMOOTHED = ["multinomial", "bernoulli", "categorical", "complement"]
TEXTBOOK = [("gaussian", {})] + [(kind, {"smoothing": m}) for kind in SMOOTHED for m in METHODS]
OTHERS = [(kind, {}) for kind in MODELS if kind not in ["gaussian", *SMOOTHED]]
FADING = [(kind, {**more, "half_life": 3}) for kind, more in TEXTBOOK + OTHERS]


def over(cases):
    makers = [lambda kind=kind, more=more: MODELS[kind](**more) for kind, more in cases]
    names = ["-".join([kind, *map(str, more.values())]) for kind, more in cases]
    return pytest.mark.parametrize("make", makers, ids=names)


def seeded(test):
    return settings(max_examples=8)(given(seed=st.integers(0, 10**6))(test))


every_kind = over([(kind, {}) for kind in MODELS])
every_variant = over(TEXTBOOK + OTHERS + FADING)
textbook = over(TEXTBOOK)


def stream(seed, size=40, dense=False):
    rng = random.Random(seed)
    rows = []
    for i in range(size):
        label = rng.randrange(2 if i < size // 3 else 4)
        fields = range(9) if dense else rng.sample(range(5 + i // 4), rng.randrange(6))
        x = {f: rng.choice([0, 1, 2.5, label, (label + f) % 3]) for f in fields}
        rows.append((x, label, rng.choice([1, 1, 2, 0.25])))
    return rows


def assert_alike(model, other, seed):
    for x, _, _ in stream(seed + 1, 15):
        expected = pytest.approx(other.predict_proba_one(x), rel=1e-6, abs=1e-9)
        assert model.predict_proba_one(x) == expected


@every_variant
@seeded
def test_a_batch_equals_its_rows(make, seed):
    rows = stream(seed)
    model, cut = make(), seed % len(rows)
    for part in (rows[:cut], rows[cut:]):
        model.learn_many(*[[row[i] for row in part] for i in range(3)])
    assert frozen(model) == frozen(taught(make(), rows))
    records = [x for x, _, _ in rows]
    assert model.predict_many(records).tolist() == [model.predict_one(x) for x in records]
    for x, line in zip(records, model.predict_proba_many(records).tolist(), strict=True):
        assert dict(zip(model.classes_, line, strict=True)) == model.predict_proba_one(x)


@every_variant
@pytest.mark.parametrize(
    "form", [np.asarray, pd.DataFrame, scipy.sparse.csr_array, np.ndarray.tolist]
)
def test_arrays_frames_and_sparse_matrices_equal_their_rows(make, form):
    rows = stream(5, dense=True)
    table = np.array([list(x.values()) for x, _, _ in rows])
    model, expected = make(), taught(make(), rows)
    model.learn_many(form(table), [y for _, y, _ in rows], [w for _, _, w in rows])
    assert_alike(model, expected, 5)
    lines = [[expected.predict_proba_one(x)[c] for c in model.classes_] for x, _, _ in rows]
    np.testing.assert_allclose(model.predict_proba_many(form(table)), lines, rtol=1e-9)


@every_variant
def test_a_large_batch_of_codes_equals_its_rows(make):
    rng = np.random.default_rng(0)
    model, table = make(), rng.integers(6, size=(2000, 6))
    model.learn_many(table[:40, :5] % 5, rng.choice(list("abc"), 40))  # So some codes are new.
    found = model.predict_proba_many(table)
    for row, line in zip(table[::20].tolist(), found[::20], strict=True):
        expected = model.predict_proba_one(dict(enumerate(row)))
        np.testing.assert_allclose(line, [expected[c] for c in model.classes_], rtol=1e-9)


@every_variant
@seeded
def test_predicting_changes_nothing(make, seed):
    model, undisturbed = make(), taught(make(), stream(seed))
    for (x, y, w), (other, _, _) in zip(stream(seed), stream(seed + 1), strict=True):
        model.predict_proba_one(x)
        model.explain_one({**other, "unseen": 1})
        model.learn_one(x, y, w)
    model.predict_one({f"unseen {i}": 1 for i in range(1000)})
    assert frozen(model) == frozen(undisturbed)
    for x, _, _ in stream(seed + 1):
        assert model.predict_proba_one(x) == undisturbed.predict_proba_one(x)


@every_variant
@seeded
def test_a_copy_of_the_state_goes_on_bit_for_bit(make, seed):
    rows = stream(seed)
    model = taught(make(), rows[:20])
    for age, (x, y, w) in enumerate(reversed(rows[17:20])):
        try:
            model.unlearn_one(x, y, w, age)
        except BadInput:
            assert model.kind == "gaussian"
    copy = from_state(model.to_state())
    for x, y, w in rows[17:]:
        assert copy.predict_proba_one(x) == model.predict_proba_one(x)
        model.learn_one(x, y, w)
        copy.learn_one(x, y, w)
    assert frozen(copy) == frozen(model)


@every_variant
@seeded
def test_the_order_of_keys_leaves_no_trace(make, seed):
    rows = stream(seed)
    backwards = taught(make(), [(dict(reversed(x.items())), y, w) for x, y, w in rows])
    model = taught(make(), rows)
    assert frozen(backwards) == frozen(model)
    for x, _, _ in rows:
        assert model.predict_proba_one(dict(reversed(x.items()))) == model.predict_proba_one(x)


@every_variant
@seeded
def test_the_views_of_a_prediction_agree(make, seed):
    model = taught(make(), stream(seed))
    for x, _, _ in stream(seed + 1, 10):
        chances, joint = model.predict_proba_one(x), model.joint_log_likelihood(x)
        why = model.explain_one(x)
        assert sum(chances.values()) == pytest.approx(1, abs=1e-12)
        assert chances[model.predict_one(x)] == max(chances.values())
        assert why.label == model.predict_one(x)
        assert why.log_odds == pytest.approx(why.prior + sum(why.shares.values()), abs=1e-12)
        if chances[why.versus] > 1e-300:
            odds = pytest.approx(math.log(chances[why.label] / chances[why.versus]), abs=1e-9)
            assert why.log_odds == odds
            assert joint[why.label] - joint[why.versus] == odds


@textbook
@seeded
def test_a_merge_equals_one_pass(make, seed):
    rows = stream(seed)
    other = taught(make(), rows[seed % 40 :])
    before = frozen(other)
    assert_alike(taught(make(), rows[: seed % 40]).merge(other), taught(make(), rows), seed)
    assert frozen(other) == before


@textbook
@seeded
def test_weight_three_equals_three_repeats(make, seed):
    rows = stream(seed)
    heavy = taught(make(), [(x, y, 3 if i % 2 else 1) for i, (x, y, _) in enumerate(rows)])
    repeats = [(x, y) for i, (x, y, _) in enumerate(rows) for _ in range(3 if i % 2 else 1)]
    assert_alike(heavy, taught(make(), repeats), seed)


@textbook
@seeded
def test_unlearning_undoes_learning(make, seed):
    rows = stream(seed)
    model = taught(make(), rows)
    random.Random(seed).shuffle(rows)
    for x, y, w in rows[seed % 40 :]:
        model.unlearn_one(x, y, w)
    assert_alike(model, taught(make(), rows[: seed % 40]), seed)


@over([case for case in TEXTBOOK if case[1].get("smoothing") != "absolute"])
def test_a_half_life_equals_weights_that_halve(make):
    rows = stream(3, 40) * 30  # Long enough for the stored weights to be scaled back down.
    model = make().clone({"half_life": 8})
    taught(model, rows)
    model.unlearn_one(*rows[-6], age=5)
    ages = range(len(rows) - 1, -1, -1)
    aged = [(x, y, w * 0.5 ** (a / 8)) for (x, y, w), a in zip(rows, ages, strict=True) if a != 5]
    assert_alike(model, taught(make(), aged), 3)


@over(FADING)
def test_old_records_fade(make):
    old = [({"u": 3, "v": 0}, "a"), ({"u": 0, "v": 3}, "b")] * 500
    new = [(x, "b" if y == "a" else "a") for x, y in old[:60]]
    assert taught(make(), old + new).predict_one({"u": 3, "v": 0}) == "b"


@every_kind
def test_one_record_given_again_and_again(make):
    """A model may remember its last parse, which must not outlive the record or the model."""

    def story(same):
        model, x, seen = taught(make(), stream(0)), {0: 1, "new": 2}, []
        steps = [
            lambda: model.learn_one(same(x), 1),
            lambda: model.unlearn_one(same(x), 1),
            lambda: model.merge(taught(make(), [({"new": 1}, 0)])),
            lambda: model.predict_many(np.ones((1, 3))) if model._known_names()[0] == 0 else None,
            lambda: x.update({0: 3}),
            lambda: x.pop("new"),
            lambda: model.learn_one(same(x), 0),
        ]
        for step in steps:
            model.predict_one(same(x))
            step()
            seen.append(model.predict_proba_one(same(x)))
        return seen, frozen(model)

    assert story(lambda x: x) == story(lambda x: {name: v * 1.0 for name, v in x.items()})


@every_kind
def test_an_untrained_model(make):
    assert make().predict_one({"v": 1}) is None
    assert make().predict_proba_one({"v": 1}) == {}
    assert make().predict_many([{"v": 1}]).tolist() == [None]


@every_kind
@pytest.mark.parametrize("label", [None, math.nan, ["a"], pd.NA], ids=repr)
def test_a_bad_label_is_refused(make, label):
    model = taught(make(), stream(0))
    with refused(model, "label"):
        model.learn_one({"new": 1}, label)
    with refused(model, "row 1", "label"):
        model.learn_many([{"new": 1}] * 2, ["fine", label])


@every_kind
@pytest.mark.parametrize("weight", [-1, math.nan, math.inf])
def test_a_bad_weight_is_refused(make, weight):
    model = taught(make(), stream(0))
    with refused(model, "weight", str(weight)):
        model.learn_one({"new": 1}, 0, weight)
    with refused(model, "row 1", "weight"):
        model.learn_many([{"new": 1}] * 2, [0, 0], [1, weight])


@every_kind
def test_weight_zero_changes_nothing(make):
    assert frozen(taught(make(), [*stream(0), ({"new": 1}, "c", 0)])) == frozen(
        taught(make(), stream(0))
    )


@every_kind
def test_labels_keep_pythons_equality_and_their_types(make, tmp_path):
    model = taught(make(), [({1: 1 + i % 2, "1": 2 + i}, y) for i, y in enumerate((True, 1, "1"))])
    save(model, tmp_path / "model")
    for copy in (model, load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        assert copy.class_counts == {True: 2, "1": 1}
        assert len(copy.describe()["classes"]) == 2
        assert [type(c) for c in copy.predict_proba_one({})] == [bool, str]
        assert set(copy.explain_one({1: 1, "1": 2}).shares) >= {1, "1"}


@every_kind
def test_batch_labels_stay_integers(make):
    model = make()
    model.learn_many(pd.DataFrame({"v": [1, 2]}), pd.Series([0, 1]))
    model.learn_one({"v": 1}, 0)
    assert [(type(c), c) for c in model.classes_] == [(int, 0), (int, 1)]


@every_kind
def test_an_array_is_refused_by_a_model_that_learned_named_fields(make):
    model = taught(make(), [({"height": 1}, "a"), ({"height": 2}, "b")])
    for table in (np.ones((2, 1)), [[1], [2]]):
        with refused(model, "no names", "'height'"):
            model.predict_many(table)


@every_kind
def test_a_frame_is_refused_by_a_model_that_learned_an_array(make):
    model = make()
    model.learn_many(np.array([[1], [2]]), pd.DataFrame({"y": ["a", "b"]}))
    assert model.classes_ == ["a", "b"]
    with refused(model, "have names"):
        model.predict_many(pd.DataFrame({"height": [1]}))


@every_kind
def test_a_masked_value_is_missing(make):
    model = make()
    model.learn_many(np.ma.masked_equal([[1, 9], [2, 3]], 9), ["a", "b"])
    assert_alike(model, taught(make(), [({0: 1}, "a"), ({0: 2, 1: 3}, "b")]), 0)


@every_kind
def test_the_limit_of_classes(make):
    model = taught(make(), [({"v": 1}, label) for label in range(1000)])
    with refused(model, "limit of 1,000 classes"):
        model.learn_one({"v": 1}, "one more")


@every_kind
def test_merging_different_settings_is_refused_by_name(make):
    model = taught(make(), stream(0))
    with refused(model, "half_life", "50"):
        model.merge(make().clone({"half_life": 50}))


@every_kind
def test_threads_share_a_model(make):
    model = make()
    rows = [({"v": 1, "w": i % 7}, i % 2) for i in range(1000)]
    threads = [threading.Thread(target=taught, args=(model, rows)) for _ in range(2)]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        for thread in threads:
            thread.start()
        while any(thread.is_alive() for thread in threads):
            copy = from_state(model.to_state())
            assert copy.class_counts.total() == copy.core.examples
    finally:
        sys.setswitchinterval(interval)
    assert model.class_counts.total() == 2000


@every_kind
def test_rivers_checks_pass_with_none_skipped(make):
    assert not make()._unit_test_skips()
    checks.check_estimator(make())
