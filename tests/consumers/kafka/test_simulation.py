"""The protocol holds through random faults, and none of its rules can be left out."""

import logging

import pytest

from streamnb.consumers.kafka import port, worker
from streamnb.consumers.kafka import ranges as reading
from streamnb.consumers.kafka.app import Stopped
from streamnb.consumers.kafka.input import positions
from streamnb.consumers.kafka.input.intake import Intake
from streamnb.consumers.kafka.state import snapshots
from streamnb.consumers.kafka.state.fold import Fold
from streamnb.consumers.kafka.worker import Worker
from tests.consumers.kafka.fake import FakeProducer
from tests.consumers.kafka.rig import APP
from tests.consumers.kafka.simulation import simulate, simulate_on_disk

SCHEDULES = 2000
QUICK_SHARE = 100


@pytest.fixture(autouse=True)
def quiet(caplog, monkeypatch):
    monkeypatch.setattr(reading, "PATIENCE_SECONDS", 1)  # nothing moves here while a read waits
    caplog.set_level(logging.ERROR, "streamnb")


@pytest.mark.parametrize(
    "first",
    [
        pytest.param(first, marks=[pytest.mark.chaos] if first >= QUICK_SHARE else [])
        for first in range(0, SCHEDULES, 50)
    ],
)
def test_nothing_is_lost_or_doubled(first):
    for seed in range(first, first + 50):
        print("seed", seed)
        simulate(seed)


@pytest.mark.parametrize(
    "first",
    [
        pytest.param(first, marks=[pytest.mark.chaos] if first else [])
        for first in range(0, SCHEDULES // 2, 40)
    ],
)
def test_nor_with_the_events_on_disk_in_folders_that_come_to_harm(first):
    uploads = 0
    for seed in range(first, first + 40):
        print("seed", seed)
        uploads += APP.segments[0] in simulate_on_disk(seed).rig.cluster.topics
    assert uploads >= 5


def wrap(patch, owner, name, wrapper):
    original = getattr(owner, name)
    patch.setattr(owner, name, lambda *args, **named: wrapper(original, *args, **named))


def offsets_before_the_flush(patch):
    def flush(original, producer):
        if not producer.transaction or producer.transaction.offsets or len(producer.queue) == 1:
            original(producer)

    wrap(patch, FakeProducer, "flush", flush)
    wrap(patch, FakeProducer, "commit", lambda commit, self: (self.flush(), commit(self)))
    patch.setattr(positions, "check_journal", lambda *_: None)  # which would make up for it


def sends_are_not_checked(patch):
    def flush(original, producer):
        producer.deliver() if producer.id and producer.queue[1:] else original(producer)
        producer.failure = None

    wrap(patch, FakeProducer, "flush", flush)


def the_generation_is_not_sent(patch):
    def send_offsets(original, producer, offsets, membership):
        original(producer, offsets, (membership[0], -1))

    wrap(patch, FakeProducer, "send_offsets", send_offsets)


def open_transactions_are_not_awaited(patch):
    patch.setattr(worker, "END", port.STABLE_END)
    patch.setattr(positions, "check_journal", lambda *_: None)  # which would make up for it


def the_journal_keeps_no_offsets(patch):
    wrap(patch, positions, "starting_point", lambda original, *given: original(*given[:-1], None))


def every_worker_learns_ahead_and_trusts_it(patch):
    def seek(original, self, *given):
        intake = original(self, *given)
        self.status.is_sole = True
        return intake

    wrap(patch, Worker, "_seek", seek)
    other_batches_are_not_noticed(patch)


def other_batches_are_not_noticed(patch):
    def apply(original, fold, payload):
        ahead = fold.ahead
        if payload.id not in ahead:
            fold.ahead = type(ahead)()
        original(fold, payload)
        fold.ahead = ahead

    wrap(patch, Fold, "_apply", apply)


def own_batches_are_learned_again(patch):
    wrap(patch, Fold, "_apply", lambda apply, fold, part: (fold.ahead.clear(), apply(fold, part)))


def a_rebalance_keeps_the_records_in_hand(patch):
    def poll(original, self, member, timeout):
        if self.intake and member.assignment:
            self.intake.assignment = member.assignment
        intake = self.intake
        original(self, member, timeout)
        if intake and member.assignment and not self.intake:
            intake.assignment, self.intake = member.assignment, intake
            member.read_from({p: at.offset for p, at in intake.progress.items()})
            intake.hand.clear()

    wrap(patch, Worker, "_poll", poll)


def a_failed_commit_is_taken_as_aborted(patch):
    def score(original, intake, *given):
        intake.before = dict(intake.progress)
        return original(intake, *given)

    def work(original, self, intake, fold):
        try:
            return original(self, intake, fold)
        except port.Interrupted:
            self.guess = intake.before
            raise

    def seek(original, self, member, *given):
        intake = original(self, member, *given)
        guess = vars(self).pop("guess", {})
        intake.progress |= {p: at for p, at in guess.items() if p in intake.progress}
        member.read_from({p: at.offset for p, at in intake.progress.items()})
        return intake

    wrap(patch, Intake, "score", score)
    wrap(patch, Worker, "_work", work)
    wrap(patch, Worker, "_seek", seek)


def a_failed_producer_is_kept(patch):
    wrap(patch, Worker, "_replace_producer", lambda replace, self: self.producer or replace(self))


def what_was_learned_ahead_is_kept_after_a_failure(patch):
    def work(original, self, intake, fold):
        try:
            return original(self, intake, fold)
        except port.Interrupted:
            if fold.ahead:
                fold.ahead.pop()
                self.fold = fold
            raise

    wrap(patch, Worker, "_work", work)


def each_new_worker_keeps_its_own_state_at_the_seal(patch):
    def adopt(original, fold, engine):
        original(fold, fold.engine if fold.sealed_for else engine)

    wrap(patch, Fold, "_adopt", adopt)


def no_event_waits_for_unread_labels(patch):
    patch.setattr(Fold, "mark_unread", lambda *_: None)


def a_snapshot_holds_what_was_learned_ahead(patch):
    patch.setattr(Fold, "is_settled", True)


def the_journal_is_pruned_to_the_newest_snapshot(patch):
    def prune(original, archive, segments_id):
        newest = max(place.position for place in archive._verified.values())
        archive._client.delete_before(archive._app.journal, newest)

    wrap(patch, snapshots.Archive, "_prune", prune)


RULES = [
    offsets_before_the_flush,
    sends_are_not_checked,
    the_generation_is_not_sent,
    open_transactions_are_not_awaited,
    the_journal_keeps_no_offsets,
    every_worker_learns_ahead_and_trusts_it,
    pytest.param(other_batches_are_not_noticed, marks=pytest.mark.chaos),  # many schedules
    own_batches_are_learned_again,
    a_rebalance_keeps_the_records_in_hand,
    a_failed_commit_is_taken_as_aborted,
    a_failed_producer_is_kept,
    what_was_learned_ahead_is_kept_after_a_failure,
    pytest.param(each_new_worker_keeps_its_own_state_at_the_seal, marks=pytest.mark.chaos),
    no_event_waits_for_unread_labels,
    a_snapshot_holds_what_was_learned_ahead,
    the_journal_is_pruned_to_the_newest_snapshot,
]


@pytest.mark.parametrize("break_rule", RULES)
def test_the_schedules_notice_a_broken_rule(break_rule, monkeypatch):
    break_rule(monkeypatch)
    for seed in range(SCHEDULES):
        try:
            simulate(seed)
        except (AssertionError, Stopped) as noticed:
            print("seed", seed, noticed)
            return
    pytest.fail("every schedule passed")
