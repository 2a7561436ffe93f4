"""Every way of running the same records ends in the same bits, for every model."""

import pickle
import random
import threading

import pytest

from streamnb import Engine
from streamnb.engine import decode_entry, encode_entry
from streamnb.models import MODELS
from streamnb.snapshot import digest, from_bytes, to_bytes
from tests.engine.streams import counts, examples, messy, messy_engine, said, trained

every_model = pytest.mark.parametrize("kind", MODELS)
with_fading = pytest.mark.parametrize("half_life", [None, 7])


@every_model
@with_fading
def test_the_journal_gives_what_process_gives(kind, half_life):
    direct, folded = (messy_engine(kind, half_life, reasons=2) for _ in range(2))
    follower = messy_engine(kind, half_life)
    for record in messy(kind, 1500):
        outcome = folded.assess(record)
        assert said(outcome) == said(direct.process(record))
        if outcome.entry is not None:
            data = encode_entry(outcome.entry)
            assert folded.apply(decode_entry(data)) is None
            follower.apply(decode_entry(data))
    assert to_bytes(direct) == to_bytes(folded)
    assert (follower.digest(), follower.stats()) == (direct.digest(), direct.stats())
    assert counts(direct).keys() >= {"defaulted", "corrected", "unsampled", "forgotten"}


@every_model
@with_fading
def test_predicting_first_leaves_no_trace_on_what_is_learned(kind, half_life):
    direct, follower = messy_engine(kind, half_life), messy_engine(kind, half_life)
    for record in messy(kind, 1000, seed=1):
        if entry := direct.process(record).entry:
            follower.apply(decode_entry(encode_entry(entry)))
    assert to_bytes(direct) == to_bytes(follower)


@every_model
@with_fading
def test_a_restart_anywhere_changes_no_later_result(kind, half_life):
    unbroken, restarted = messy_engine(kind, half_life), messy_engine(kind, half_life)
    restarts = [
        lambda engine: from_bytes(to_bytes(engine)).subject,
        lambda engine: pickle.loads(pickle.dumps(engine)),
        lambda engine: Engine.restore(engine.capture()),
    ]
    for n, record in enumerate(messy(kind, 1000)):
        if n < 8 or n % 50 == 3:
            restarted = restarts[n % 3](restarted)
        assert said(restarted.process(record)) == said(unbroken.process(record))
    assert to_bytes(restarted) == to_bytes(unbroken)


@every_model
def test_the_order_of_keys_leaves_no_trace(kind):
    forwards, backwards = messy_engine(kind), messy_engine(kind)
    for record in messy(kind, 500):
        assert said(forwards.process(record)) == said(
            backwards.process(dict(reversed(record.items())))
        )
    assert forwards.digest() == backwards.digest()


@every_model
def test_the_engine_predicts_and_learns_as_its_model_does(kind):
    engine, model = Engine(MODELS[kind]()), MODELS[kind]()
    for x, label in examples(kind, 200):
        outcome = engine.process(x | {"label": label})
        if outcome.prediction is not None:
            assert outcome.probabilities == model.predict_proba_one(outcome.features)
            assert outcome.prediction == model.predict_one(outcome.features)
        model.learn_one(outcome.features, label)
    assert engine.digest() == digest(model)


def test_a_capture_does_not_follow_the_engine():
    engine = trained(max_waiting=3000)
    for n in range(2500):
        engine.process({"id": n, "v": n})
    state, expected = engine.capture(), to_bytes(engine)
    copy = Engine.restore(state)
    for n in random.Random(0).sample(range(5000), 5000):
        for running in (engine, copy):
            running.process({"id": n, "v": 1, "label": "a" if n % 9 else None})
    assert to_bytes(state) == expected != to_bytes(engine) == to_bytes(copy)


def test_the_digest_tells_what_would_be_learned_and_nothing_else():
    def after(record, time=None):
        engine = trained()
        engine.process(record, time)
        return engine.digest()

    assert after({"id": 1, "v": 12}) == after({"id": "1", "v": 12.0}, 1e9)
    records = [{}, {"id": 1, "v": 12}, {"id": 2, "v": 12}, {"id": 1, "v": 13}, {"id": 1, "u": 12}]
    records += [{"id": 1, "label": "a"}, {"id": 1, "label": "b"}, {"v": 12, "label": "a"}]
    assert len({after(record) for record in records}) == len(records)


@every_model
def test_threads_lose_nothing_and_snapshots_taken_meanwhile_are_whole(kind):
    engine = Engine(MODELS[kind]())

    def feed(seed):
        for n, (x, label) in enumerate(examples(kind, 1000, seed)):
            engine.process(x | {"id": f"{seed}-{n}", "label": label})

    threads = [threading.Thread(target=feed, args=[seed]) for seed in range(2)]
    for thread in threads:
        thread.start()
    while True:
        is_done = not any(thread.is_alive() for thread in threads)
        copy = from_bytes(to_bytes(engine)).subject
        assert copy.model.class_counts.total() == copy.stats()["labelled_kept"] == copy.version
        if is_done:
            break
    assert copy.version == 2000


def test_a_restart_changes_nothing_in_which_events_a_full_table_gives_up():
    unbroken, restarted = trained(max_waiting=5000), trained(max_waiting=5000)
    rng = random.Random(0)
    for n in range(12_000):
        record = {"id": rng.randrange(20_000)} | rng.choice([{"v": 1}, {"v": 1}, {"label": "a"}])
        unbroken.process(record)
        restarted.process(record)
        if n > 7000 and n % 100 == 0:
            restarted = Engine.restore(restarted.capture())
            assert restarted.digest() == unbroken.digest()
    assert unbroken.stats()["sampled_share"] < 0.9
