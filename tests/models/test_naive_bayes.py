import datetime
import math
import random

import numpy as np
import pandas as pd
import pytest
from river import datasets

from benchmarks.quality.scoring import predictions, score
from streamnb import BadInput, Engine, GaussianNB, NaiveBayes
from streamnb.models import from_state
from tests.models.support import exactly, frozen, refused, taught

seeded = pytest.mark.parametrize("seed", range(3))


def labels(count, seed=0, share=0.5):
    rng = random.Random(seed)
    return [(rng, rng.random() < share) for _ in range(count)]


def shifted(count, seed=0, share=0.5):
    return [({"v": rng.gauss(2 * y, 1)}, y) for rng, y in labels(count, seed, share)]


def accuracy(rows, order="prompt", **settings):
    return score(NaiveBayes(**settings), rows, order).accuracy


def test_mixed_values_are_learned_as_they_are():
    rows = [({"v": 1.5, "k": "x", "ok": True, "note": None}, "a")] * 2
    model = taught(NaiveBayes(), [*rows, ({"v": 4, "k": "y", "ok": False}, "b")] * 5)
    assert model.predict_one({"ok": False}) == model.predict_one({"k": "y"}) == "b"
    for x in ({}, {"v": None, "k": "", "ok": math.nan, "unseen": 1}):
        assert model.predict_proba_one(x) == exactly({"a": 2 / 3, "b": 1 / 3})


@pytest.mark.parametrize(
    "make",
    [
        lambda rng, y: {"v": rng.choice([-9, 0, 9] if y else [-5, 5]) + rng.random()},
        lambda rng, y: {"v": math.exp(rng.gauss(8 * y, 1) * 3)},
        lambda rng, y: {"v": 2 * rng.randrange(30) + y},
        lambda rng, y: {"v": 2**60 + 2 * rng.randrange(9) + y},
        lambda rng, y: {"v": f"{rng.gauss(9 * y, 1):.2f}"},
        lambda rng, y: {"v": rng.choice([y, str(y), 7.5 * y, "a b" if y else "c d"])},
        lambda rng, y: {"v": "unknown" if y else 12},
        lambda rng, y: {"a": {"b": {"c": "x" if y else "z"}}},
        lambda rng, y: {"v": [f"t{rng.randrange(9)}", None, "c++" if y else "c#"]},
        lambda rng, y: {"v": [rng.random(), rng.random() + y]},
        lambda rng, y: {"v": f"{rng.randrange(10**6)}{'좋아요정말' if y else '싫어요정말'}"},
        lambda rng, y: {"v": f"{rng.randrange(10**6)}号{'免费' if y else '午饭'}今天"},
        lambda rng, y: {"v": f"u{rng.randrange(10**6)}@{'spam' if y else 'work'}.example"},
        lambda rng, y: {"v": rng.choice(",;|").join([f"t{rng.randrange(10**6)}", "ab"[y]])},
        lambda rng, y: f'<a href="http://{"evil" if y else "work"}.example/{rng.random()}">Go</a>',
        lambda rng, y: {f"w{rng.randrange(5) + 5 * y}": 1},
        lambda rng, y: f"ticket {rng.randrange(99)} {'refund' if y else 'login'}",
    ],
    ids=str.split(
        "peaks skew ids long-ids decimal-strings changing-type type-alone nested tags vector "
        "korean chinese addresses lists links presence bare-text"
    ),
)
def test_each_shape_of_evidence_is_picked_up(make):
    assert accuracy([(make(rng, y), y) for rng, y in labels(1500)]) > 0.93


def test_hundreds_of_numeric_codes_are_told_apart():
    assert accuracy([({"shop": 2 * rng.randrange(250) + y}, y) for rng, y in labels(9000)]) > 0.93


def test_spellings_of_one_value_give_one_model():
    def learned(*values):
        return frozen(taught(NaiveBayes(), [({"v": v}, "a") for v in values]))

    assert learned(12, 2.5, "café") == learned(12.0, np.float32(2.5), " cafe\u0301 ")
    assert learned(12, 2.5, True) == learned("12", "2.50", np.True_)
    assert learned(datetime.date(2020, 1, 2)) == learned("2020-01-02")
    assert learned(["a", None], pd.Interval(0, 1)) == learned(["a"], "(0, 1]")
    assert learned("02134") != learned(2134)


def test_a_frame_of_mixed_columns_equals_its_rows():
    rows = [({"n": i, "k": "xy"[i % 2], "t": f"some text {i % 3}"}, i % 2) for i in range(30)]
    del rows[3][0]["n"], rows[4][0]["k"]
    model = NaiveBayes()
    model.learn_many(pd.DataFrame([x for x, _ in rows]), [y for _, y in rows])
    assert frozen(model) == frozen(taught(NaiveBayes(), rows))


def test_an_engine_learns_nested_records_as_the_model_does():
    rows = [({"a": {"n": i, "tags": ["x y", str(i % 2)]}, "z": None}, str(i % 2)) for i in range(9)]
    engine = Engine(NaiveBayes())
    for x, y in rows:
        engine.process({**x, "label": y})
    assert frozen(engine.model) == frozen(taught(NaiveBayes(), rows))


def test_a_record_that_changes_between_calls_is_read_again():
    model, x = taught(NaiveBayes(), shifted(200)), {"v": 3.0, "tags": ["a"]}
    expected = taught(from_state(model.to_state()), [({"v": -1.0, "tags": ["b"]}, False)])
    model.predict_one(x)
    x["v"], x["tags"][0] = -1.0, "b"
    model.learn_one(x, False)
    assert frozen(model) == frozen(expected)


def nested(depth):
    return {"in": nested(depth - 1)} if depth else 1


@pytest.mark.parametrize("bad", [math.inf, 1e200, 10**400, object(), nested(40)], ids=type)
def test_an_unusable_value_is_counted_and_passed_over(bad):
    model = taught(NaiveBayes(), [({**x, "u": 1.0}, y) for x, y in shifted(50)])
    assert model.predict_proba_one({"v": 2, "u": bad}) == model.predict_proba_one({"v": 2})
    model.learn_one({"v": 2, "u": bad}, True)
    assert model.describe()["dropped"]["unusable values"] == 1
    assert model.describe()["fields"]["v"]["records"] == 51


def test_an_over_long_text_is_cut_and_counted():
    model = taught(NaiveBayes(), [({"t": "first " + " " * 20_000 + "last"}, "a"), ("x y", "b")])
    assert model.describe()["dropped"]["ends of long texts"] == 1
    assert list(model.describe()["telling"]["a"]) == []
    assert ("t", "first") in model.explain_one({"t": "first last"}).shares
    assert ("t", "last") not in model.explain_one({"t": "first last"}).shares


@pytest.mark.parametrize("space", ["\xa0", "\u202f", "\u3000", "\r"])
def test_any_space_makes_a_short_string_a_text(space):
    rows = [
        ({"t": f"{'refund' if y else 'thanks'}{space}x{i}"}, y)
        for i, (_, y) in enumerate(labels(60))
    ]
    model = taught(NaiveBayes(), rows)
    assert model.predict_proba_one({"t": f"refund{space}now"})[True] > 0.9


@pytest.mark.parametrize("text", ["1e-05", "1.5e-3", "-2.5E4", "1E+16", ".5", "-.25"])
def test_a_number_as_programs_write_it_is_that_number(text):
    model = taught(
        NaiveBayes(),
        [({"v": (i % 7 + 1) * 100.0**y / 50}, y) for i, (_, y) in enumerate(labels(80))],
    )
    assert model.predict_proba_one({"v": text}) == model.predict_proba_one({"v": float(text)})


@pytest.mark.parametrize("code", ["12E3", "1e", "e5", ".", "-.e1", "+4479", "1.2.3", "00e-1"])
def test_a_code_is_no_number(code):
    assert taught(NaiveBayes(), [({"v": code}, 1)]).knows_category("v", code)


def test_a_given_category_keeps_its_last_zero():
    model = taught(
        NaiveBayes(fields={"v": "category"}), [({"v": v}, v) for v in ["1.1", "1.10", "2"] * 20]
    )
    asked = ["1.1", 1.1, "1.10", "2", "2.0", 2]
    assert [model.predict_one({"v": v}) for v in asked] == ["1.1", "1.1", "1.10", "2", "2", "2"]


def test_given_kinds():
    kinds = {"zip": "category", "note": "text", "n": "count", "v": "Gaussian", "meta": "ignored"}
    rows = [
        ({"zip": 1.5 + y, "note": "ab"[y], "n": 5 * y, "v": i + 99 * y, "meta": {"leak": y}}, y)
        for i, (_, y) in enumerate(labels(60))
    ]
    model = taught(NaiveBayes(fields=kinds), rows)
    found = {name: field["kinds"] for name, field in model.describe()["fields"].items()}
    assert found == {"zip": ["category"], "note": ["text"], "n": ["count"], "v": ["gaussian"]}
    for name in found:
        assert [model.predict_one({name: x[name]}) for x, _ in rows] == [y for _, y in rows]
    assert model.predict_proba_one({"zip": 2.6}) == model.predict_proba_one({})
    with pytest.raises(BadInput, match=r"'zip'.*'postal'.*category"):
        NaiveBayes(fields={"zip": "postal"})


def test_copies_of_a_field_are_not_counted_twice():
    rows = shifted(3000)
    copies = [(dict.fromkeys("abcdef", x["v"]), y) for x, y in rows]
    assert score(NaiveBayes(), copies).log_loss < 1.1 * score(NaiveBayes(), rows).log_loss
    assert score(GaussianNB(), copies).log_loss > 2 * score(GaussianNB(), rows).log_loss


def test_it_is_better_calibrated_than_the_textbook_on_real_data():
    rows = list(datasets.ImageSegments())
    ours, textbook = score(NaiveBayes(), rows), score(GaussianNB(), rows)
    assert ours.accuracy > textbook.accuracy + 0.05
    assert ours.calibration_error < 0.03 < textbook.calibration_error
    assert ours.sure_and_right > 0.98 * ours.sure > 100


def test_a_rare_class_gets_its_due():
    rows = shifted(10_000, share=0.01)
    summed = sum(p.get(True, 0) for p, _ in predictions(NaiveBayes(), rows, "prompt"))
    assert summed == pytest.approx(sum(y for _, y in rows), rel=0.2)


@seeded
def test_a_batch_of_a_rare_class_does_not_make_it_common(seed):
    model = taught(NaiveBayes(), shifted(30_000, 10 * seed, share=0.005))
    later = [x for x, _ in shifted(3000, 1, share=0.005)]
    before = model.predict_proba_many(later)[:, 1].sum()
    taught(model, shifted(30, 2, share=1))
    assert model.predict_proba_many(later)[:, 1].sum() < 1.5 * before


def test_given_priors_are_not_learned_away():
    rows = shifted(4000, share=0.05)
    uniform, learned = taught(NaiveBayes(priors="uniform"), rows), taught(NaiveBayes(), rows)
    gap = [m.explain_one({"v": 1.0}, True).log_odds for m in (uniform, learned)]
    assert gap[0] - gap[1] == pytest.approx(
        math.log(learned.p_class(False) / learned.p_class(True))
    )


@pytest.mark.parametrize("order", ["late", "frozen", "sorted", "blocks"])
def test_it_is_safe_in_every_order(order):
    assert accuracy(shifted(3000), order) > 0.8  # The best possible is 0.84.


@pytest.mark.parametrize("half_life", [None, 100])
def test_it_follows_drift_with_a_half_life_or_without(half_life):
    def flipping(seed):
        return [(x, y ^ (i // 500 % 2 == 1)) for i, (x, y) in enumerate(shifted(4000, seed))]

    assert np.mean([accuracy(flipping(seed), half_life=half_life) for seed in range(5)]) > 0.78


def endless(count, seed=0):
    return [
        ({"id": f"e{seed}-{i}", "t": f"{'cash' if y else 'lunch'} w{rng.getrandbits(40):x}"}, y)
        for i, (rng, y) in enumerate(labels(count, seed))
    ]


def test_rare_tokens_give_way_and_common_ones_stay():
    model = taught(NaiveBayes(max_tokens=500), endless(1500))
    cells = model.core.term_counts.table.counts.cells
    copy = from_state(model.to_state())
    assert frozen(taught(model, endless(1500, 1))) == frozen(taught(copy, endless(1500, 1)))
    assert model.core.term_counts.table.counts.cells == cells
    assert model.describe()["vocabulary"] == 500
    assert model.describe()["dropped"]["rare tokens"] > 3000
    assert model.predict_proba_one({"t": "cash"})[True] > 0.9


def test_many_classes_do_not_outgrow_the_table():
    rows = [({"k": f"v{i % 97}"}, i % 89) for i in range(3000)]
    assert taught(NaiveBayes(max_tokens=100), rows).core.term_counts.table.counts.filled <= 600


def test_rare_fields_give_way_and_a_late_one_finds_room():
    rows = [({f"id {i} {k}": "x" for k in range(20)}, y) for i, (_, y) in enumerate(labels(300))]
    model = taught(NaiveBayes(), rows[:250])
    copy = from_state(model.to_state())
    later = [({**x, "late": y}, y) for x, y in rows[250:]]
    assert frozen(taught(model, later)) == frozen(taught(copy, later))
    described = model.describe()
    assert len(described["fields"]) == 4096
    assert described["dropped"]["rare fields"] == 6001 - 4096
    assert described["fields"]["late"]["records"] >= 49
    assert model.predict_one({"late": True}) is True
    assert (
        len(model.merge(taught(NaiveBayes(), [({"more": 1}, True)])).describe()["fields"]) == 4096
    )


def tickets(count, seed=0):
    return [
        ({"v": rng.gauss(y, 1), "k": rng.choice("ab" if y else "bc"), "t": text}, y)
        for rng, y in labels(count, seed)
        for text in [" ".join(rng.choices(["pay", "help", "now", "refund" if y else "login"], k=3))]
    ]


def assert_close(model, other):
    gaps = [
        model.predict_proba_one(x)[y] - other.predict_proba_one(x)[y] for x, y in tickets(200, 9)
    ]
    assert np.abs(gaps).mean() < 0.03


def test_a_merge_is_close_to_one_pass():
    rows = tickets(2000)
    whole = taught(NaiveBayes(), rows)
    merged = taught(NaiveBayes(), rows[::2]).merge(taught(NaiveBayes(), rows[1::2]))
    assert merged.class_counts == whole.class_counts
    assert_close(merged, whole)
    x = rows[0][0]
    assert NaiveBayes().merge(whole).predict_proba_one(x) == pytest.approx(
        whole.predict_proba_one(x), abs=0.01
    )


def test_unlearning_is_close_to_never_learning():
    rows, wrong = tickets(2000), [(x, "mistake") for x, _ in tickets(30, 1)]
    wrong += [(x, not y) for x, y in tickets(100, 2)]
    model = taught(NaiveBayes(), rows[:500] + wrong + rows[500:])
    for x, y in wrong:
        model.unlearn_one(x, y)
    assert model.classes_ == [False, True]
    assert_close(model, taught(NaiveBayes(), rows))
    with refused(model, "cannot unlearn", "'z'"):
        model.unlearn_one({"k": "z"}, True)


def summed(model):
    return sum(model.predict_proba_one(x)[True] for x, _ in tickets(500, 9))


@seeded
@pytest.mark.parametrize("delay", [0, 200])
def test_a_default_label_that_is_corrected_later_teaches_what_the_right_one_would(delay, seed):
    rows = [(x, y) for i, (x, y) in enumerate(tickets(6000, seed)) if not y or i % 8 == 0]
    engine = Engine(taught(NaiveBayes(), [({}, False), ({}, True)]))
    for i in range(len(rows) + delay):
        if i < len(rows):
            engine.process({**rows[i][0], "id": i, "label": False})
        if i >= delay and rows[i - delay][1]:
            engine.process({"id": i - delay, "label": True})
    assert engine.stats()["counts"]["uncorrected"] == 0
    assert summed(engine.model) == pytest.approx(summed(taught(NaiveBayes(), rows)), rel=0.1)


def test_a_run_of_wrong_labels_can_be_taken_back():
    rows, wrong = tickets(2000), [(x, not y) for x, y in tickets(100, 1)]
    model = taught(NaiveBayes(), rows + wrong)
    for x, y in wrong:
        model.unlearn_one(x, y)
    assert_close(model, taught(NaiveBayes(), rows))


def test_a_sliding_window_keeps_its_weights():
    rows = tickets(8000)
    model = taught(NaiveBayes(), rows[:1000])
    for new, old in zip(rows[1000:], rows, strict=False):
        model.learn_one(*new)
        model.unlearn_one(*old)
    assert_close(model, taught(NaiveBayes(), rows[-1000:]))


def test_a_word_can_be_unlearned_after_its_field_became_text():
    model = taught(NaiveBayes(), [({"s": "Hello!"}, "ham"), ({"s": "win cash"}, "spam")])
    model.unlearn_one({"s": "Hello!"}, "ham")
    assert model.classes_ == ["spam"]


def test_heavy_rows_count_as_many():
    model = taught(NaiveBayes(), [({"k": "x"}, "a", 10_000), ({"k": "y"}, "b", 10_000)])
    assert model.predict_proba_one({"k": "x"})["a"] > 0.85


def test_seeing_inside():
    model = taught(NaiveBayes(), tickets(600))
    why = model.explain_one({"v": 1.0, "k": "a", "t": "Refund, please"})
    assert set(why.shares) == {"v", "k", ("t", "refund")}
    chances = model.predict_proba_one({"v": 1.0, "k": "a", "t": "Refund, please"})
    assert why.log_odds == exactly(math.log(chances[True] / chances[False]))
    described = model.describe()
    assert [field["kinds"] for field in described["fields"].values()] == [
        ["category"],
        ["category", "text"],
        ["number"],
    ]
    assert described["fields"]["k"]["weights"]["category"] > 0.5
    assert {"k = a", "t: refund"} <= set(described["telling"]["True"])
    assert any(name.startswith("v from") for name in described["telling"]["True"])
    assert NaiveBayes().describe()["telling"] == {}
