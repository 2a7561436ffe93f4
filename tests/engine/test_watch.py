"""Default labels while the reports of the other outcome break, and times past the present."""

import heapq
import random

import pytest

from streamnb import Engine, GaussianNB
from streamnb.engine import decode_entry, encode_entry
from streamnb.snapshot import from_bytes, to_bytes
from tests.engine.streams import counts, trained

WAIT, DAY = 2000, 86400
BREAK = range(8000, 16_000)


def reports(fate, seed, length=24_000, delays=(600, 600)):
    """One event a second. `fate(id, time)` gives a report's id and time, or None to lose it."""
    chance, due = random.Random(seed), []
    for now in range(length):
        while due and due[0][0] <= now:
            yield {"id": heapq.heappop(due)[1], "label": "fraud"}, now
        is_fraud = chance.random() < 0.05
        yield {"id": f"p{now}", "v": chance.gauss(10 * is_fraud, 1)}, now
        if is_fraud and (report := fate(f"p{now}", now + chance.randint(*delays))):
            heapq.heappush(due, report[::-1])


def run(stream):
    """The engine, the causes that it gave, and how many frauds it learned as fine."""
    engine, seen, causes = Engine(GaussianNB(), default_label="fine", label_wait=WAIT), [], {}
    engine.observer = seen.append
    for record, now in stream:
        engine.process(record, now)
        causes[now] = engine.broken_labels
    return engine, causes, sum(s.label == "fine" and s.features["v"] > 5 for s in seen)


def mismatched(id, time):
    return (id.upper() if time in BREAK else id), time


def mostly_mismatched(id, time):
    return (id, time) if id.endswith("00") else mismatched(id, time)


def dropped(id, time):
    return None if time in BREAK else (id, time)


def stalled(id, time):
    return id, BREAK.stop if time in BREAK else time


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("fate", "cause"),
    [(mismatched, "unjoined"), (mostly_mismatched, "unjoined"), (dropped, "stalled")],
)
def test_events_whose_reports_were_lost_are_not_learned_as_the_default(fate, cause, seed):
    engine, causes, mislearned = run(reports(fate, seed))
    assert mislearned == 0
    assert {causes[now] for now in range(9000, BREAK.stop)} == {cause}
    assert {causes[now] for now in [*range(BREAK.start), *range(17_000, 24_000)]} == {None}
    assert counts(engine)["withheld"] == pytest.approx(len(BREAK), rel=0.1)
    assert counts(engine)["defaulted"] == pytest.approx(0.95 * (22_000 - len(BREAK)), rel=0.05)


@pytest.mark.parametrize("seed", range(3))
def test_reports_that_were_only_stalled_all_find_their_events(seed):
    engine, causes, mislearned = run(reports(stalled, seed))
    sound, _, _ = run(reports(lambda *report: report, seed))
    assert (causes[12_000], mislearned) == ("stalled", 0)
    assert counts(engine) == counts(sound)


@pytest.mark.parametrize("seed", range(3))
def test_an_outage_leaves_the_share_of_each_class_as_it_was(seed):
    engine, _, _ = run(reports(dropped, seed, delays=(100, 1500)))
    sound, _, _ = run(reports(lambda *report: report, seed, delays=(100, 1500)))
    shares = [e.model.class_counts["fraud"] / e.stats()["examples"] for e in (engine, sound)]
    assert shares[0] == pytest.approx(shares[1], rel=0.1)


def test_reports_that_never_matched_teach_no_default():
    engine, _, _ = run(reports(lambda id, time: (id.upper(), time), 0, 5000))
    assert (engine.stats()["examples"], engine.stats()["defaults_held"]) == (0, True)


@pytest.mark.parametrize("seed", range(3))
def test_reports_that_come_in_batches_soon_raise_no_alarm(seed):
    engine, causes, mislearned = run(reports(lambda id, time: (id, time + -time % 500), seed))
    assert {causes[now] for now in range(6000, 24_000)} == {None}
    assert (mislearned, "withheld" in counts(engine)) == (0, False)


def test_a_restored_engine_holds_and_resumes_at_the_same_records():
    whole, _, _ = run(reports(mismatched, 0))
    engine = Engine(GaussianNB(), default_label="fine", label_wait=WAIT)
    for number, (record, now) in enumerate(reports(mismatched, 0)):
        engine.apply(decode_entry(encode_entry(engine.assess(record, now).entry)))
        if number % 1700 == 0:
            engine = from_bytes(to_bytes(engine)).subject
    assert to_bytes(engine) == to_bytes(whole)


@pytest.mark.parametrize("age", [0, 100 * DAY])
def test_no_run_of_future_dates_expires_anything(age):
    engine, now = trained(), 1_800_000_000
    engine.present = lambda: now
    for n in range(200):
        engine.process({"id": n, "v": 1}, now + 365 * DAY if 100 <= n < 150 else now - age)
    assert (engine.stats()["waiting"], engine.future_times) == (200, 50)


def test_records_in_a_wrong_time_zone_move_the_clock_with_the_present():
    engine, now = trained(label_wait=1000), 0
    engine.present = lambda: now
    for now in range(3000):
        assert engine.process({"id": now, "v": 1}, now + 9 * 3600).entry.time == now
    assert engine.stats()["waiting"] == 1001
