import math
import random

import pytest

from streamnb import BadInput, GaussianNB
from tests.models.support import SPLIT, nearly, normals, refused, taught, two_normals

ROWS = [(0, "a"), (2, "a"), (4, "b"), (6, "b")]


def p(model, label, **x):
    return model.predict_proba_one(x)[label]


def test_a_tiny_probability_is_exact():
    assert p(two_normals(), "a", v=12) == nearly(2.3195228e-16)


def test_far_values_go_to_the_nearer_class():
    assert p(two_normals(), "b", v=1000) == 1
    assert p(two_normals(), "a", v=-1000) == 1


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1e-12, 0), (1e9, 0), (1e12, 0), (1, 1e9)])
def test_the_unit_and_origin_do_not_matter(scale, shift):
    model = taught(GaussianNB(), [({"v": v * scale + shift}, y) for v, y in ROWS])
    assert p(model, "b", v=4 * scale + shift) == nearly(SPLIT)


def test_a_wide_field_does_not_blur_a_narrow_one():
    rows = [({"v": v, "t": t}, y) for (v, y), t in zip(ROWS, [0, 2e6] * 2, strict=True)]
    assert p(taught(GaussianNB(), rows), "b", v=4, t=1e6) == nearly(SPLIT)


@pytest.mark.parametrize("unit", [1e-12, 1e12])
def test_a_class_with_no_spread(unit):
    plain = normals(a=[5, 5, 5], b=[0, 2, 4])
    scaled = normals(a=[5 * unit] * 3, b=[0, 2 * unit, 4 * unit])
    assert [plain.predict_one({"v": v}) for v in (5, 2)] == ["a", "b"]
    for v in (5, 2):
        assert p(scaled, "a", v=v * unit) == nearly(p(plain, "a", v=v))


def test_no_spread_is_the_same_in_a_batch():
    batch = GaussianNB()
    batch.learn_many([{"v": v} for v in (5, 5, 5, 0, 2, 4)], list("aaabbb"))
    assert p(batch, "a", v=4.8) == p(normals(a=[5, 5, 5], b=[0, 2, 4]), "a", v=4.8)


def test_classes_of_one_record():
    assert [normals(a=[0, 2], b=[10]).predict_one({"v": v}) for v in (10, 1)] == ["b", "a"]
    assert [normals(a=[0], b=[10]).predict_one({"v": v}) for v in (1, 9)] == ["a", "b"]


@pytest.mark.parametrize("v", [7, 8])
def test_a_constant_field_leaves_the_prior(v):
    assert p(normals(a=[7, 7, 7], b=[7]), "a", v=v) == nearly(3 / 4)


def test_a_constant_field_does_not_drown_the_others():
    model = taught(GaussianNB(), [({"v": v, "k": 7}, y) for v, y in ROWS])
    assert p(model, "b", v=4, k=1e6) == nearly(SPLIT)


def test_equal_classes_stay_equal_far_away():
    assert normals(a=[0, 2], b=[0, 2]).predict_proba_one({"v": 1e9}) == {"a": 0.5, "b": 0.5}


@pytest.mark.parametrize("v", [math.inf, 1e200, 10**400, "abc", [1]], ids=type)
def test_unusable_values_are_refused(v):
    model = two_normals()
    with refused(model, "'v'"):
        model.learn_one({"v": v}, "a")
    with refused(model, "'v'"):
        model.predict_proba_one({"v": v})


@pytest.mark.parametrize("x", [{"v": math.nan}, {"v": None}, {}])
def test_missing_values(x):
    model = two_normals()
    assert model.predict_proba_one(x) == {"a": 0.5, "b": 0.5}
    model.learn_one(x, "a")
    assert p(model, "b", v=4) == nearly(0.97326115)


def test_an_unseen_field_is_passed_over():
    assert p(two_normals(), "b", v=4, other=3) == nearly(SPLIT)


def test_a_field_that_one_class_never_had_is_neutral():
    rows = [({"v": 0, "u": 1}, "a"), ({"v": 2, "u": 3}, "a"), ({"v": 4}, "b"), ({"v": 6}, "b")]
    assert p(taught(GaussianNB(), rows), "b", v=4, u=2) == nearly(SPLIT)


def test_a_late_class():
    expected = {"a": 3.707234e-11, "b": 0.01798621, "c": SPLIT}
    assert normals(a=[0, 2], b=[4, 6], c=[8, 10]).predict_proba_one({"v": 8}) == nearly(expected)


def test_one_class():
    assert normals(a=[1]).predict_proba_one({"v": 1}) == {"a": 1.0}


def test_a_tie_does_not_depend_on_the_order_of_learning():
    backwards = normals(b=[6, 4], a=[2, 0])
    assert two_normals().predict_one({"v": 3}) == backwards.predict_one({"v": 3}) == "a"


def test_weights():
    heavy = taught(GaussianNB(), [({"v": v}, y, 3 if v == 0 else 1) for v, y in ROWS])
    assert p(heavy, "a", v=3) == nearly(0.20921256)
    light = taught(GaussianNB(), [({"v": v}, y, 0.25) for v, y in ROWS])
    assert p(light, "b", v=4) == nearly(SPLIT)
    assert p(taught(two_normals(), [({"v": 1e6}, "a", 0)]), "b", v=4) == nearly(SPLIT)


def test_an_outlier_that_wiped_out_the_spread_cannot_be_unlearned():
    model = taught(two_normals(), [({"v": 1e12}, "a")])
    with refused(model, "'v'", "1000000000000"):
        model.unlearn_one({"v": 1e12}, "a")


def test_a_milder_outlier_can_be():
    model = taught(two_normals(), [({"v": 1e3}, "a")])
    model.unlearn_one({"v": 1e3}, "a")
    assert p(model, "b", v=4) == nearly(SPLIT)


def test_removals_leave_no_trace_of_a_variance():
    rng = random.Random(0)
    for _ in range(500):
        *gone, kept = [round(rng.lognormvariate(4, 1.5), 2) for _ in range(rng.randint(3, 6))]
        model = normals(b=[10, 30, 80], a=[*gone, kept])
        for v in gone:
            model.unlearn_one({"v": v}, "a")
        expected = p(normals(b=[10, 30, 80], a=[kept]), "a", v=kept + 1)
        assert p(model, "a", v=kept + 1) == nearly(expected)


@pytest.mark.parametrize("spread_of_weights", [0, 1])
def test_a_sliding_window_over_a_field_that_is_mostly_zero(spread_of_weights):
    rng = random.Random(1)
    rows = [
        ({"v": (rng.random() < 0.05) * rng.random()}, rng.random() < 0.2, weight)
        for weight in [rng.lognormvariate(0, spread_of_weights) for _ in range(3000)]
    ]
    model = taught(GaussianNB(), rows[:50])
    for i in range(50, len(rows)):
        model.learn_one(*rows[i])
        model.unlearn_one(*rows[i - 50])
        if i % 40 == 0:
            expected = p(taught(GaussianNB(), rows[i - 49 : i + 1]), False, v=0.01)
            assert p(model, False, v=0.01) == nearly(expected)


def test_a_value_that_was_never_learned_cannot_be_unlearned():
    model = two_normals()
    with refused(model, "'v'"):
        model.unlearn_one({"v": 50}, "a")


def test_a_refusal_comes_before_any_field_is_learned():
    model = two_normals()
    with refused(model, "'u'", "'abc'"):
        model.learn_one({"v": 100, "u": "abc"}, "a")
    with refused(model, "row 1", "'abc'"):
        model.learn_many([{"v": 0}, {"v": "abc"}], ["a", "a"])


def test_the_limit_of_fields():
    model = GaussianNB()
    model.learn_one(dict.fromkeys(range(100_000), 1.0), "a")
    with pytest.raises(BadInput, match="limit of 100,000 fields"):
        model.learn_one({"more": 1.0}, "a")
