"""The life of a label, row by row."""

import math

import pytest

from streamnb import Engine, GaussianNB
from streamnb.engine import LABEL, PREDICTED, REJECTED, SKIPPED, rolled_back
from streamnb.models import MODELS
from streamnb.snapshot import digest, to_bytes
from tests.engine.streams import counts, examples, trained

P = 0.98201379
DAY = 86400


def model_after(*rows):
    engine = trained()
    for v, label in rows:
        engine.process({"v": v, "label": label})
    return digest(engine.model)


def pass_time(engine, start, stop, step):
    for time in range(start, stop, step):
        engine.process({"v": 1, "label": "a", "w": 0}, time)


def test_a_labelled_record_is_predicted_before_it_is_learned():
    engine = trained()
    outcome = engine.process({"v": 4, "label": "a"})
    assert (outcome.status, outcome.prediction) == (PREDICTED, "b")
    assert outcome.probabilities["b"] == pytest.approx(P)
    assert engine.model.class_counts == {"a": 3, "b": 2}


def test_features_alone_change_nothing():
    engine = trained()
    before = to_bytes(engine)
    outcome = engine.process({"v": 4, "new": 1}, time=1e9)
    assert (outcome.prediction, outcome.entry) == ("b", None)
    assert to_bytes(engine) == before


def test_no_prediction_until_there_are_two_classes():
    engine = Engine(GaussianNB())
    reasons = [engine.process({"v": 1, "label": label}).reason for label in "aaba"]
    assert "no label" in reasons[0]
    assert "only one class" in reasons[1]
    assert reasons[3] is None
    assert engine.stats()["scored"] == 1


def test_a_late_label_scores_the_prediction_that_was_made_then():
    engine, seen = trained(), []
    engine.process({"id": 7, "v": 4})
    for _ in range(20):
        engine.process({"v": 4, "label": "a"})
    before = engine.stats()
    engine.observer = seen.append
    assert engine.process({"id": "7", "label": "a"}).status == LABEL
    after = engine.stats()
    assert [(s.id, s.label, s.prediction, s.features) for s in seen] == [("7", "a", "b", {"v": 4})]
    loss = after["log_loss"] * after["scored"] - before["log_loss"] * before["scored"]
    assert loss == pytest.approx(-math.log(1 - P))
    assert digest(engine.model) == model_after(*[(4, "a")] * 21)


@pytest.mark.parametrize("kind", MODELS)
def test_late_and_early_labels_teach_what_inline_ones_do(kind):
    inline, late, early = (Engine(MODELS[kind]()) for _ in range(3))
    for n, (x, label) in enumerate(examples(kind, 300)):
        inline.process(x | {"id": n, "label": label})
        late.process(x | {"id": n})
        late.process({"id": n, "label": label})
        early.process({"id": n, "label": label})
        early.process(x | {"id": n})
    assert inline.stats()["examples"] == 300
    assert inline.digest() == late.digest() == early.digest()
    assert inline.stats() | {"version": 600} == late.stats() == early.stats()


def test_repeats_are_counted_and_learned_once():
    engine = trained()
    first = [{"id": 1, "v": 4}, {"id": 1, "v": 4}, {"id": 1, "label": "a"}, {"id": 1, "label": "a"}]
    outcomes = [engine.process(record) for record in [*first, {"id": 1, "v": 4, "label": "a"}]]
    assert [outcome.prediction for outcome in outcomes] == ["b", "b", None, None, "b"]
    assert counts(engine) == {"labelled": 5, "repeated_events": 2, "repeated_labels": 2}
    assert digest(engine.model) == model_after((4, "a"))


def test_the_last_early_label_counts():
    engine = trained()
    for label in "aab":
        engine.process({"id": 1, "label": label})
    assert not engine.keeps("1")
    engine.process({"id": 1, "v": 3})
    assert engine.keeps("1")
    assert counts(engine) == {"labelled": 5, "repeated_labels": 1, "corrected": 1}
    assert digest(engine.model) == model_after((3, "b"))


@pytest.mark.parametrize("kind", MODELS)
def test_a_correction_leaves_the_counts_of_the_right_label(kind):
    corrected, right = Engine(MODELS[kind]()), Engine(MODELS[kind]())
    rows = examples(kind, 200)
    for n, (x, label) in enumerate(rows):
        corrected.process(x | {"id": n, "label": "c" if n % 10 == 9 else label})
        right.process(x | {"id": n, "label": label})
    for n, (_, label) in enumerate(rows):
        corrected.process({"id": n, "label": label})
    assert counts(corrected)["corrected"] > 5
    assert "uncorrected" not in counts(corrected)
    assert corrected.model.class_counts == right.model.class_counts
    support = [
        {c: s["support"] for c, s in e.stats()["classes"].items()} for e in (corrected, right)
    ]
    assert support[0] == support[1]
    if kind != "auto":  # Its calibration is learned in order, and cannot be taken back exactly.
        for x, _ in rows[:20]:
            assert corrected.process(x).probabilities == pytest.approx(
                right.process(x).probabilities
            )


def test_a_correction_removes_the_weight_that_has_faded():
    engine = Engine(GaussianNB(half_life=1))
    for n, label in enumerate("aabb"):
        engine.process({"id": n, "v": n, "label": label})
    engine.process({"id": 1, "label": "b"})
    assert engine.model.class_counts == pytest.approx({"a": 1 / 16, "b": 1 / 4 + 1 / 2 + 1})


def test_a_mistyped_label_leaves_no_class_once_corrected():
    engine = trained()
    engine.process({"id": 1, "v": 3, "label": "typo"})
    engine.process({"id": 1, "label": "a"})
    assert set(engine.process({"v": 3}).classes) == set(engine.stats()["classes"]) == {"a", "b"}


def test_an_event_expires_after_its_wait_and_not_before():
    engine = trained(weight="w")
    engine.process({"id": 1, "v": 4}, 0)
    engine.process({"id": 2, "label": "a"}, 0)
    pass_time(engine, 0, 7 * DAY, 3600)
    assert engine.keeps("1")
    pass_time(engine, 7 * DAY, 8 * DAY, 3600)
    assert not engine.keeps("1")
    assert (counts(engine)["expired"], counts(engine)["unmatched_labels"]) == (1, 1)
    assert digest(engine.model) == model_after()


def test_a_default_label_is_learned_at_expiry_and_can_be_corrected():
    engine = trained(weight="w", default_label="a", label_wait=DAY)
    engine.process({"id": 1, "v": 5}, 0)
    pass_time(engine, 0, DAY + 7200, 600)
    assert digest(engine.model) == model_after((5, "a"))
    engine.process({"id": 1, "label": "b"}, DAY + 7200)
    assert engine.model.class_counts == {"a": 2, "b": 3}
    assert (counts(engine)["defaulted"], counts(engine)["corrected"]) == (1, 1)


@pytest.mark.parametrize("first", [0, 1, 50])
def test_one_record_dated_far_ahead_expires_nothing(first):
    engine = trained()
    for n in range(100):
        engine.process({"id": n, "v": 1}, 4e9 if n == first else 1e9 + n)
    assert engine.stats()["waiting"] == 100


def test_events_after_a_real_gap_get_their_whole_wait():
    engine = trained()
    for n in range(20):
        engine.process({"id": n, "v": 1}, n + (30 * DAY if n >= 10 else 0))
    assert [n for n in range(20) if engine.keeps(str(n))] == list(range(10, 20))


def test_a_sparse_stream_still_expires_its_events():
    engine = trained()
    for day in range(40):
        engine.process({"id": day, "v": 1}, day * DAY)
    kept = [day for day in range(40) if engine.keeps(str(day))]
    assert kept == list(range(kept[0], 40))
    assert 27 <= kept[0] <= 32


def test_the_clock_recovers_from_a_run_of_wrong_dates():
    engine = trained(label_wait=1000)
    for n in range(13_000):
        engine.process({"id": n, "v": 1}, 4e9 if 10 <= n < 20 else n)
    assert engine.stats()["waiting"] == 1001


def test_a_full_table_drops_labelled_events_first():
    engine = trained(max_waiting=100)
    for n in range(200):
        engine.process({"id": n, "v": 1, "label": "a" if n % 2 else None})
    stats = engine.stats()
    assert (stats["waiting"], stats["labelled_kept"], stats["sampled_share"]) == (100, 0, 1)
    assert counts(engine) == {"labelled": 104, "forgotten": 100}


def test_a_full_table_still_learns_labels_that_take_longer_than_it_holds():
    engine = trained(max_waiting=1000, label_wait=6000)
    for n in range(30_000):
        engine.process({"id": n, "v": n % 7}, n)
        if n >= 5000:
            engine.process({"id": n - 5000, "label": "ab"[n % 2]}, n)
    stats = engine.stats()
    assert stats["waiting"] + stats["early_labels"] + stats["labelled_kept"] <= 1000
    assert 0.14 < stats["sampled_share"] < 0.22
    assert 0.14 < stats["examples"] / 25_000 < 0.22


def test_the_sample_grows_back_when_there_is_room():
    engine = trained(max_waiting=100, label_wait=1000)
    for n in range(1000):
        engine.process({"id": n, "v": 1}, 0)
    assert engine.stats()["sampled_share"] < 0.15
    for n in range(1000, 2000):
        engine.process({"id": n, "v": 1}, n * 15)
    assert engine.stats()["sampled_share"] == 1


def test_large_events_take_more_of_the_table():
    engine = trained(max_waiting=100)
    for n in range(100):
        engine.process({"id": n} | {f"f{j}": j + 0.5 for j in range(1000)})
    assert 0 < engine.stats()["waiting"] <= 10


def test_a_record_from_a_labels_stream_is_only_an_id_and_a_label():
    engine = trained()
    engine.process({"id": 1, "v": 4})
    assert engine.process({"id": 1, "label": None}, is_label=True).status == SKIPPED
    assert "no id" in engine.process({"label": "a"}, is_label=True).reason
    assert "no field 'label'" in engine.process({"id": 1, "class": "a"}, is_label=True).reason
    assert engine.process({"id": 1, "label": "a", "v": object()}, is_label=True).status == LABEL
    assert digest(engine.model) == model_after((4, "a"))


def test_the_id_can_be_the_message_key():
    engine = trained(id_from_key=True)
    assert engine.process({"v": 4}, key=b"k1").id == "k1"
    assert "no id" in engine.process({"label": "a"}).reason
    engine.process("a", key=b'"k1"', is_label=True)
    assert digest(engine.model) == model_after((4, "a"))


def test_a_label_that_the_model_would_refuse_is_rejected_before_it_is_journalled():
    engine = Engine(GaussianNB(priors={0: 0.5, 1: 0.5}))
    assert engine.process({"v": 0, "label": 0}).status == PREDICTED
    assert engine.process({"v": 1, "label": "1"}).status == PREDICTED
    assert engine.model.classes_ == [0, 1]
    for record in ({"v": 1, "label": 2}, {"id": 1, "label": 2}):
        outcome = engine.assess(record)
        assert (outcome.status, outcome.entry) == (REJECTED, None)
        assert "no prior" in outcome.reason


def test_an_entry_that_is_refused_when_applied_is_a_counted_no_op():
    engine = Engine(GaussianNB())
    entry = engine.assess({"id": 1, "v": 1, "label": "late"}).entry
    for n in range(1000):
        engine.model.learn_one({}, n)
    before = engine.digest()
    assert "1,000 classes" in engine.apply(entry)
    assert (engine.digest(), counts(engine)) == (before, {"refused": 1})


@pytest.mark.parametrize("default_label", [None, "b"])
def test_a_rollback_takes_back_later_labels_and_keeps_the_events(default_label):
    engine = trained(default_label=default_label)
    engine.process({"id": "learned", "v": 1, "label": "a"})
    engine.process({"id": "early", "label": "a"})
    earlier = engine.capture()
    for id in ("learned", "bad", "bad and early"):
        engine.process({"id": id, "label": "b"})
    for id in ("bad", "waiting"):
        engine.process({"id": id, "v": 2})
    back = rolled_back(engine.capture(), earlier)
    assert (digest(back.model), back.version) == (model_after((1, "a")), engine.version + 1)
    assert (back.keeps("waiting"), back.keeps("bad")) == (True, default_label is None)
    assert back.stats()["early_labels"] == 1
    back.process({"id": "learned", "label": "a"})
    back.process({"id": "waiting", "label": "a"})
    assert digest(back.model) == model_after((1, "a"), (2, "a"))


def test_a_rollback_to_a_model_that_learned_a_waiting_event_does_not_learn_it_again():
    live, other = trained(), trained()
    live.process({"id": 1, "v": 1})
    other.process({"id": 1, "v": 1, "label": "a"})
    other.process({"id": 2, "v": 1, "label": "a"})
    back = rolled_back(live.capture(), other.capture())
    assert (back.stats()["waiting"], back.stats()["labelled_kept"]) == (0, 1)
    back.process({"id": 1, "label": "a"})
    assert digest(back.model) == digest(other.model)


def test_an_event_whose_label_is_taken_back_gets_a_whole_wait_for_the_right_one():
    engine = trained(label_wait=1000)
    earlier = engine.capture()
    for n in range(900):
        engine.process({"id": n, "v": 1, "label": "a" if n == 10 else None}, n)
    back = rolled_back(engine.capture(), earlier)
    for n in range(900, 1800):
        back.process({"id": n, "v": 1}, n)
    assert (back.keeps("10"), back.keeps("11")) == (True, False)
