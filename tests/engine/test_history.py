"""With late labels, the model learns from the history as it was when it predicted."""

import random

import pytest
from sklearn.metrics import log_loss

from streamnb import Engine, NaiveBayes
from streamnb.engine import decode_entry, encode_entry
from streamnb.snapshot import from_bytes, to_bytes

START = 1_767_225_600


def stream(count, seed=0, delay=1500):
    """Events and their late labels. Some terminals turn bad for a spell."""
    rng, bad_until, records, truth = random.Random(seed), [0] * 100, [], []
    for n in range(count):
        terminal = rng.randrange(100)
        if rng.random() < 0.002:
            bad_until[terminal] = n + 3000
        truth.append(n < bad_until[terminal])
        at = START + 60 * n
        records.append({"id": n, "at": at, "terminal": f"t{terminal}", "amount": rng.random()})
        if n >= delay:
            records.append({"id": n - delay, "at": at, "label": truth[n - delay]})
    return records, truth


def new_engine(**settings):
    return Engine(NaiveBayes(), time="at", **settings)


@pytest.mark.parametrize("seed", range(3))
def test_it_beats_learning_from_the_history_as_it_is_when_the_label_comes(seed):
    records, truth = stream(30_000, seed)
    engine, by_hand, events = new_engine(), NaiveBayes(), {}
    as_it_was, as_it_is = [], []
    for record in records:
        outcome = engine.process(record)
        if "label" in record:
            by_hand.learn_one(events.pop(record["id"]), record["label"])
        else:
            events[record["id"]] = outcome.features
            as_it_was.append(outcome.probabilities.get("true", 0))
            as_it_is.append(by_hand.predict_proba_one(outcome.features).get(True, 0))
    losses = [log_loss(truth[15_000:], chances[15_000:]) for chances in (as_it_was, as_it_is)]
    assert losses[0] < 0.8 * losses[1]


def test_a_journal_and_a_snapshot_carry_the_history():
    records, _ = stream(4000, delay=500)
    records += [{"at": START, "terminal": "t1", "label": True}, {"id": 3000, "label": "other"}]
    direct, scorer, follower = new_engine(reasons=2), new_engine(), new_engine()
    for n, record in enumerate(records):
        expected, outcome = direct.process(record), scorer.assess(record)
        assert outcome.scores == expected.scores
        scorer.apply(outcome.entry)
        follower.apply(decode_entry(encode_entry(outcome.entry)))
        if n % 1500 == 0:
            follower = from_bytes(to_bytes(follower)).subject
    assert direct.model.describe()["entities"] == ["terminal"]
    assert direct.digest() == scorer.digest() == follower.digest()


def test_an_event_that_does_not_wait_changes_nothing():
    engine = new_engine()
    for record in stream(2000, delay=10)[0]:
        engine.process(record)
    before = engine.digest()
    engine.process({"at": START + 10**6, "terminal": "t1", "amount": 5})
    engine.assess({"id": "new", "at": START + 10**6, "terminal": "t1", "amount": 5})
    assert engine.digest() == before


def test_a_correction_mends_the_entitys_labels():
    def context_after(labels):
        engine = Engine(NaiveBayes(fields={"terminal": "entity"}))
        for n, label in enumerate("abab"):
            engine.process({"terminal": "other", "label": label})
            engine.process({"id": n, "terminal": "t"})
        for n, label in labels:
            engine.process({"id": n, "label": label})
        return engine.assess({"terminal": "t"}).context

    right = [(0, "a"), (1, "b"), (2, "a"), (3, "a")]
    wrong = [(0, "a"), (1, "a"), (2, "a"), (3, "a")]
    assert context_after([*wrong, (1, "b")]) == context_after(right) != context_after(wrong)
    assert context_after(right[::-1]) == context_after(right)


@pytest.mark.parametrize("zone", ["Z", "+09:00", None])
def test_the_time_field_gives_the_hour_and_reasons_name_it(zone):
    def event(n):
        day, hour = divmod(n, 24)
        text = f"2026-{1 + day // 28:02}-{1 + day % 28:02}T{hour:02}:30:00{zone}"
        return {"at": text if zone else START + 3600 * n, "amount": n % 5}

    engine = new_engine(reasons=1)
    for n in range(1200):
        engine.process(event(n) | {"label": "night" if n % 24 < 5 else "day"})
    outcome = engine.process(event(1202))
    assert (outcome.prediction, list(outcome.reasons)) == ("night", ["hour"])
    ranges = engine.model.describe()["telling"]["night"]
    assert any(name.startswith(("hour = 0", "hour from 0")) for name in ranges)


def test_a_messages_timestamp_is_no_feature():
    live, logged = Engine(NaiveBayes()), Engine(NaiveBayes())
    for n, record in enumerate(stream(1500, delay=10)[0]):
        del record["at"]
        live.process(record, time=START + n)
        logged.process(record)
    assert live.digest() == logged.digest()


def reported(count, seed):
    """A payment every ten minutes, and a chargeback for each fraud exactly a week later."""
    rng, records, truth = random.Random(seed), [], []
    for n in range(count):
        truth.append(rng.random() < 0.05)
        at = START + 600 * n
        records.append({"id": n, "at": at, "amount": rng.gauss(truth[n], 1)})
        if n >= 1008 and truth[n - 1008]:
            records.append({"id": n - 1008, "at": at, "label": "fraud"})
    return records, truth


@pytest.mark.parametrize("seed", range(3))
def test_labels_that_overtake_the_defaults_do_not_teach_that_what_is_recent_is_fraud(seed):
    def claimed(engine, records):
        outcomes = [engine.process(record) for record in records]
        chances = [o.probabilities.get("fraud", 0) for o in outcomes if o.status == "predicted"]
        return sum(chances[6000:])

    records, truth = reported(12_000, seed)
    all_labelled = []
    for event in [record for record in records if "amount" in record]:
        n = event["id"] - 1440
        label = {"id": n, "label": "fraud" if truth[n] else "fine"}
        all_labelled += [event, label] if n >= 0 else [event]
    engine = new_engine(default_label="fine", label_wait=10 * 86400)
    expected = claimed(new_engine(label_wait=20 * 86400), all_labelled)
    assert claimed(engine, records) == pytest.approx(expected, rel=0.1)
    assert engine.model.class_counts["fraud"] == sum(truth[:-1008])


def test_labels_that_wait_for_their_turn_are_stored_and_can_be_corrected():
    def waiting(engine):
        return len(engine.model.to_state()["learned"]["turns"]["waiting"])

    records, truth = reported(3000, 0)
    whole, resumed = (new_engine(default_label="fine", label_wait=10 * 86400) for _ in range(2))
    for n, record in enumerate(records):
        assert whole.process(record).scores == resumed.process(record).scores
        if n % 1000 == 0:
            resumed = from_bytes(to_bytes(resumed)).subject
    assert whole.digest() == resumed.digest()
    before, last = waiting(whole), max(n for n in range(3000 - 1008) if truth[n])
    whole.process({"id": last, "label": "fine"})
    assert waiting(whole) == before - 1 > 5
    whole.configure(default_label=None)
    whole.process({"amount": 0, "label": "fine"})
    assert waiting(whole) == 0
