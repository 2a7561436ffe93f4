"""An engine that 0.1.0 stored, with a wait's worth of events in it, goes on catching fraud."""

import random
from pathlib import Path

from streamnb import load
from streamnb.engine.rollback import rolled_back

# Saved by 0.1.0 after `records(0, STORED_AT)`, with time="at", a wait of 1,000 minutes, and "fine"
# as the default label.
STORED = Path(__file__).with_name("stored") / "chargebacks-format-1.snb"
STORED_AT, DELAY = 4000, 200


def is_fraud(n):
    return random.Random(n).random() < 0.05


def records(start, stop):
    for n in range(start, stop):
        rng, at = random.Random(-n), 1_767_225_600 + 60 * n
        card = rng.randrange(100)
        amount = (20 + card) * rng.uniform(0.7, 1.3) * (5 if is_fraud(n) else 1)
        yield {"id": n, "at": at, "card": f"c{card}", "amount": round(amount, 2)}
        if n >= DELAY and is_fraud(n - DELAY):
            yield {"id": n - DELAY, "at": at, "label": "fraud"}


def assert_goes_on_catching(engine, first):
    for start in range(first, first + 3000, 500):
        outcomes = [engine.process(record) for record in records(start, start + 500)]
        frauds = [o for o in outcomes if o.status == "predicted" and is_fraud(o.id)]
        alarms = [o for o in outcomes if o.prediction == "fraud"]
        caught = [o for o in frauds if o.prediction == "fraud"]
        assert len(caught) > 0.85 * max(len(frauds), len(alarms)), start


def test_the_events_that_were_waiting_do_not_teach_it_that_there_is_no_fraud():
    assert_goes_on_catching(load(STORED), STORED_AT)


def test_nor_do_they_after_a_rollback():
    live = load(STORED)
    for record in records(STORED_AT, STORED_AT + 3000):
        live.process(record)
    assert_goes_on_catching(rolled_back(live.capture(), load(STORED).capture()), STORED_AT + 3000)
