"""The worker's loop. docs/kafka.md explains why its steps come in this order."""

import logging
import math
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from streamnb.engine import RULE, Engine, Settings
from streamnb.errors import StoreDamaged

from . import startup, transactions
from .app import Stopped
from .config import Config
from .input import unread
from .input.field_check import FieldCheck
from .input.intake import Intake
from .input.layout import look
from .input.positions import starting_points
from .monitoring.reporter import Reporter
from .monitoring.status import Status
from .output.scoring import FULL_BYTES
from .port import (
    END,
    Assignment,
    Client,
    Interrupted,
    KafkaFailure,
    Member,
    Mismatched,
    OutOfRange,
    Producer,
    Reader,
    Replaced,
    same_topic,
)
from .state.fold import Fold, Overtaken
from .state.folder import open_store, renewed
from .state.journal import Batch, Seal, Upgrade
from .state.snapshotter import Background, Snapshotter, on_a_thread
from .transactions import Work

log = logging.getLogger(__name__)

SMALLEST_BATCH, BATCH = 100, 20_000
BACKLOG = 1000  # After a batch this large, the next is scored while it commits.
OVERLAPPED = 8  # batches in a row, before the loop sees to its other duties
OVERLAP_SECONDS = 1.5  # so that slow scoring never holds a transaction open until it times out
POLL_SECONDS = 0.05
FOLD_SECONDS = 1.0  # the longest that folding keeps the loop from the group
SURVEY_SECONDS = 5.0
LONGEST_BACK_OFF = 2.0
DIGEST_EVENTS = 1_000_000  # a digest of more would hold up a stop
LEAVING_SECONDS = 30.0  # by when a member that was killed is out of the group


class Worker:
    def __init__(
        self,
        client: Client,
        config: Config,
        status: Status | None = None,
        clock: Callable[[], float] = time.monotonic,
        background: Background = on_a_thread,
    ) -> None:
        self.client, self.config, self.clock = client, config, clock
        self.status = status or Status()
        self.id = f"{config.app.name}:{config.instance or os.urandom(8).hex()}"
        self.store = open_store(config.state_dir, config.app.name)
        self.reporter = Reporter(config, self.status, clock)
        self.field_check: FieldCheck | None = None  # once the options have passed their checks
        self.snapshotter = Snapshotter(client, config, self.status, clock, background)
        # Each of these is made when it is missing, and dropped when it cannot be trusted.
        self.fold: Fold | None = None
        self.journal: Reader | None = None
        self.member: Member | None = None
        self.producer: Producer | None = None
        self.intake: Intake | None = None
        self.catching_up: tuple[Assignment, int] | None = None  # with the journal offset to reach
        self._connect_by: float | None = clock() + config.connect_seconds
        self._survey_at = 0.0
        self._fold_to = 0  # scoring waits for this, so that learning is never far behind
        self._back_off = 0.0
        self._batch = BATCH  # as many messages as one transaction is likely to hold
        self._settings: Settings | None = None  # the engine's, with this worker's own decisions
        self._shared_in: Assignment | None = None  # one in which a worker of other topics wrote
        self._marked_for: tuple[Intake, bool] | None = None  # when ownerless labels were marked
        self._admitted_by: float | None = None

    def run(self, stop: threading.Event) -> None:
        """Serve until `stop` is set. Raises a StreamnbError if the worker cannot go on."""
        try:
            while not stop.is_set():
                if pause := self.step():
                    stop.wait(pause)
            self.finish()
        finally:
            self.status.phase = "stopping"
            self.close()

    def step(self) -> float:
        """One turn of the loop. Returns how many seconds to wait before the next."""
        self.status.stepped_at = time.time()
        try:
            interruption = self._turn()
        except Overtaken as overtaken:
            if overtaken.by_a_worker and self.intake:
                self._shared_in = self.intake.assignment
            log.info("restoring, since another's change came before batches learned ahead")
            self._forget(fold=True)
            return 0
        except StoreDamaged:
            self._forget(fold=True)
            self.store = renewed(self.store)
            return LONGEST_BACK_OFF
        except (Interrupted, OutOfRange) as failure:
            self._forget()
            interruption = failure
        except Mismatched as refusal:
            interruption = self._await_admission(refusal)
        except Replaced:
            raise Stopped(
                f"a newer worker has taken the name --instance {self.config.instance}: "
                "give each worker a name of its own"
            ) from None
        if interruption:
            return self._retry_after(interruption)
        if self.intake:
            self.reporter.serving()
            self._back_off, self._admitted_by = 0, None
        return 0

    def _turn(self) -> KafkaFailure | None:
        if self.store.damage:  # which the snapshot's thread may have met
            raise self.store.damage
        fold = self.fold or self._restore()
        if self.member is None:
            config = self.config
            # A worker that does not learn journals no event, so its share would find no label.
            apart = not config.learn
            self.member = self.client.member(
                config.app.name, config.sources, config.instance, apart
            )
        self._poll(self.member, 0 if self.catching_up else POLL_SECONDS)
        self._follow(fold, POLL_SECONDS if self.catching_up or fold.position < self._fold_to else 0)
        if self.intake is None:
            self._take_over(self.member, fold)
            return None
        if self._takes_snapshots() and self.snapshotter.is_due(fold) and self._settle(fold):
            self.snapshotter.take(fold)
        interruption = None
        if fold.position >= self._fold_to:
            interruption = self._work(self.intake, fold)
        else:
            self.intake.is_stuck = True
        if self.intake and self.clock() >= self._survey_at:
            self._survey(self.intake, fold)
        return interruption

    def _restore(self) -> Fold:
        self.reporter.enter("restoring")
        if self.field_check is None:
            self.client.topics(self.config.inputs)
            self._connect_by = None
            startup.prepare_topics(self.client, self.config)
        publish = partial(setattr, self.status, "engine")
        fold = startup.restore_or_start(self.client, self.config, self.store, self.id, publish)
        if self.field_check is None:
            startup.check_options(self.client, self.config, fold)
            engine = self._engine(fold)
            self.field_check = startup.field_check(self.client, self.config, engine, fold)
        self.journal = self.journal or self.client.reader()
        self.journal.read_from({self.config.app.journal: fold.position})
        self.status.restores += 1
        self.reporter.restored(self._engine(fold))
        self.fold = fold
        return fold

    def _engine(self, fold: Fold) -> Engine:
        """The fold's engine, which decides as this worker was told to."""
        engine = fold.engine
        assert engine
        if engine.settings is not self._settings:
            self.config.blueprint.adopt(engine)
            engine.present = time.time
            self.status.engine, self._settings = engine, engine.settings
        return engine

    def _await_admission(self, refusal: Mismatched) -> KafkaFailure:
        self._admitted_by = self._admitted_by or self.clock() + LEAVING_SECONDS
        others = "do not learn" if self.config.learn else "learn"
        problem = f"the other workers of app {self.config.app.name} {others}"
        if self.clock() >= self._admitted_by:
            raise Stopped(
                f"{problem}, and a mixed group would lose labels: give --no-learn to all or to "
                "none, and stop the others first, or use another --app"
            ) from refusal
        self._forget()
        self._leave()
        return Interrupted(problem)

    def _poll(self, member: Member, timeout: float) -> None:
        intake = self.intake
        if intake and intake.hand and not intake.is_stuck:
            return
        polled = member.poll(self._batch, timeout)
        if intake and member.assignment is intake.assignment:
            assert self.field_check
            self.field_check.see(polled)
            intake.receive(polled)
        else:
            self.intake, self.status.is_sole = None, False

    def _follow(self, fold: Fold, timeout: float) -> None:
        """Apply what is newly committed in the journal."""
        assert self.journal
        partition, deadline = self.config.app.journal, self.clock() + FOLD_SECONDS
        before, settings, rule = fold.engine, fold.settings, fold.rule
        try:
            while self.clock() < deadline and (polled := self.journal.poll(64, timeout)):
                for message in polled[partition]:
                    fold.take(message)
                timeout = 0
        except OutOfRange:
            self._forget(fold=True)
            raise OutOfRange("the journal no longer holds what this worker needs next") from None
        fold.position = max(fold.position, self.journal.position(partition))
        engine = self._engine(fold)
        if fold.rule != rule:
            log.info("upgraded to learning rule %d", fold.rule)
        elif engine is not before:
            log.info("rolled back to a model of %d examples", engine.stats()["examples"])
        elif fold.settings != settings:
            log.info("the settings have changed, at model version %d", engine.version)

    def _settle(self, fold: Fold) -> bool:
        """Give the batches that were learned ahead a moment to come back from the journal."""
        for _ in range(10):
            if not fold.is_settled:
                self._follow(fold, POLL_SECONDS)
        return fold.is_settled

    def _take_over(self, member: Member, fold: Fold) -> None:
        """After an assignment: wait for all that earlier owners wrote, and only then seek."""
        assignment, journal = member.assignment, self.config.app.journal
        if assignment is None:
            self.catching_up = None
            self.reporter.enter("joining")
        elif self.catching_up is None or self.catching_up[0] is not assignment:
            self.reporter.enter("catching up")
            self._replace_producer()
            self.catching_up = assignment, self.client.offsets([journal], END)[journal]
        elif fold.position < self.catching_up[1]:
            self.status.journal_lag = self.catching_up[1] - fold.position
        elif fold.rule < RULE:
            self._upgrade(fold)
        else:
            self.intake = self._seek(member, assignment, fold)
            self.catching_up, self._survey_at = None, 0

    def _replace_producer(self) -> None:
        """This settles the id's last transaction, whether it is open or its outcome unknown.

        It also forgets the group's last coordinator, to which an idle client keeps a dead link.
        """
        if spent := self.producer:
            self.producer = None
            spent.close()
        self.producer = self.client.producer(self.id)

    def _upgrade(self, fold: Fold) -> None:
        """Seal the journal, and on the next turn offer this worker's state at the seal to all.

        It has joined the group by now, so no old worker learns ahead of the seal any more.
        """
        assert self.field_check
        self.field_check.sample()  # now, while a stop still leaves the old workers serving
        is_sealed = fold.sealed_for == RULE
        client, app = self.client, self.config.app
        self._forget()
        if is_sealed:
            transactions.commit_snapshot(client, app, Upgrade(RULE, b""), fold.capture(), self.id)
        else:
            transactions.commit_state(client, app, Seal(RULE), self.id)

    def _seek(self, member: Member, assignment: Assignment, fold: Fold) -> Intake:
        layout = look(self.client, self.config, fold.journal_id)
        owned = sorted(p for p in assignment.partitions if p[0] not in layout.absent)
        starts, blocked = starting_points(self.client, self.config, member, fold, layout, owned)
        intake = Intake(self.config, member, assignment, fold, starts, layout, blocked)
        self.status.is_sole = set(owned) == layout.ends.keys() and assignment is not self._shared_in
        log.info("serving %d of %d partitions", len(owned), len(layout.ends))
        return intake

    def _work(self, intake: Intake, fold: Fold) -> KafkaFailure | None:
        """One transaction, or a few in a backlog. Returns the failure that cut a decoder short."""
        assert self.producer
        learn_ahead = self.status.is_sole and self.config.learn
        deadline = self.clock() + OVERLAP_SECONDS
        try:
            work = self._score(intake, fold, learn_ahead)
            for turn in range(OVERLAPPED + 1):
                if not work.batch.progress and not work.batch.unread:
                    break
                until = deadline if turn < OVERLAPPED else -math.inf
                score_next = partial(self._score_next, intake, fold, learn_ahead, work, until)
                membership = intake.assignment.membership
                following = transactions.commit(
                    self.producer, self.config, fold.journal_id, work, membership, score_next
                )
                self.reporter.committed(work.results, work.taken)
                if following is None:
                    break
                if isinstance(following, Stopped):
                    raise following
                work = following
                if not learn_ahead:
                    self._follow(fold, 0)
        except KafkaFailure:
            self._forget(fold=learn_ahead)
            raise
        return work.results.interruption

    def _score_next(
        self, intake: Intake, fold: Fold, learn_ahead: bool, last: Work, until: float
    ) -> Work | Stopped | None:
        """While `last` commits. A stop is returned, so that it does not cost that batch."""
        assert self.member
        if self.clock() >= until or sum(map(len, last.taken.values())) < BACKLOG:
            return None
        try:
            self._poll(self.member, 0)
            if self.intake is not intake or last.results.interruption:
                return None
            return self._score(intake, fold, learn_ahead)
        except Stopped as stop:
            return stop

    def _score(self, intake: Intake, fold: Fold, learn_ahead: bool) -> Work:
        engine = self._engine(fold)
        omits_labels = unread.omits_labels(self.config, engine.settings)
        marks = list(self._marks(intake, fold, omits_labels).items())
        if learn_ahead:
            fold.mark_unread(marks)
        results, taken = intake.score(engine, learn_ahead)
        if results.size > 0:
            # A few left over would take a transaction of their own, with little to do meanwhile.
            fitting = 0.9 * FULL_BYTES * sum(map(len, taken.values())) / results.size
            self._batch = min(max(int(fitting), SMALLEST_BATCH), BATCH)
        absent = {(topic, 0): reason for topic, reason in intake.absent.items()}
        self.reporter.watch(engine, intake.blocked | absent, omits_labels)
        work = Work(os.urandom(16), Batch(intake.news(), results.entries, marks), results, taken)
        if learn_ahead and (work.batch.progress or marks):
            fold.ahead.append(work.id)
        return work

    def _marks(self, intake: Intake, fold: Fold, omits_labels: bool) -> unread.Marks:
        marks = unread.own_marks(intake, fold)
        # Only once, so that two workers with different options do not undo each other's for ever.
        if self._marked_for != (intake, omits_labels):
            self._marked_for = intake, omits_labels
            marks |= unread.ownerless_marks(self.config, intake, fold, omits_labels)
        return marks

    def _survey(self, intake: Intake, fold: Fold) -> None:
        """Look at the topics. An idle worker learns in no other way that the cluster is away."""
        topics, ends, journal_end, absent = look(self.client, self.config, fold.journal_id)
        self._survey_at = self.clock() + SURVEY_SECONDS
        if absent.keys() != intake.absent.keys() or not all(
            same_topic(at.topic_id, topics[at.topic].id) and at.partition in ends
            for at in intake.progress.values()
        ):
            self._forget()  # to seek again, among the topics as they are now
            return
        self.status.journal_lag = max(0, journal_end - fold.position)
        if fold.position >= self._fold_to:
            self._fold_to = journal_end
        self.status.lag = {p: max(0, ends[p] - at.offset) for p, at in intake.progress.items()}
        intake.renew(ends)

    def _takes_snapshots(self) -> bool:
        return self.intake is not None and (min(self.config.inputs), 0) in self.intake.progress

    def _leave(self) -> None:
        if self.member:
            leaving, self.member = self.member, None
            with suppress(KafkaFailure):
                leaving.close()

    def _forget(self, fold: bool = False) -> None:
        """Drop the records in hand, so that Kafka is asked again what was committed."""
        if self.intake and self.member and self.member.assignment is self.intake.assignment:
            with suppress(KafkaFailure):
                self.member.read_from({})
        self.intake, self.catching_up, self.status.is_sole = None, None, False
        if fold:
            self.fold = None

    def _retry_after(self, failure: KafkaFailure) -> float:
        if self._connect_by is not None and self.clock() >= self._connect_by:
            raise Stopped(
                f"no broker answered within {self.config.connect_seconds:g} s ({failure}): check "
                "--bootstrap-servers and the security settings, or raise --connect-timeout"
            )
        self.reporter.failed(failure)
        self._back_off = min(LONGEST_BACK_OFF, self._back_off * 2 or 0.05)
        return self._back_off

    def finish(self) -> None:
        """Leave a snapshot, so that the next start is quick. All work is committed already."""
        self.status.phase = "stopping"
        if (fold := self.fold) is None:
            return
        with suppress(KafkaFailure, Overtaken, StoreDamaged):
            self._leave()  # first, so that the others take over meanwhile
            self._follow(fold, 0)
            if self._settle(fold):
                if self._takes_snapshots() and fold.unsaved_bytes:
                    self.snapshotter.idle.wait()
                    self.snapshotter.take(fold)
                engine = self._engine(fold)
                is_quick = engine.events_on_disk <= DIGEST_EVENTS
                digest = f", digest {engine.digest()}" if is_quick else ""
                log.info("stopping at model version %d%s", engine.version, digest)

    def close(self) -> None:
        for each in (self.member, self.producer, self.journal):
            if each:
                with suppress(KafkaFailure):
                    each.close()
        self.snapshotter.idle.wait()
        self.store.release()
