"""The worker's loop. docs/kafka.md explains why its steps come in this order."""

import logging
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from streamnb.engine import Engine

from . import startup, transactions
from .app import Stopped
from .config import Config
from .fold import Fold, Overtaken
from .intake import Intake
from .port import (
    END,
    STABLE_END,
    START,
    Assignment,
    Client,
    Interrupted,
    KafkaFailure,
    Member,
    OutOfRange,
    Producer,
    Reader,
    Replaced,
    Topic,
)
from .positions import check_same_journal, starting_point
from .reporter import Reporter
from .snapshotter import Background, Snapshotter, on_a_thread
from .status import Status

log = logging.getLogger(__name__)

BATCH = 20_000
POLL_SECONDS = 0.05
FOLD_SECONDS = 1.0  # the longest that folding keeps the loop from the group
SURVEY_SECONDS = 5.0
LONGEST_BACK_OFF = 2.0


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
        self.reporter = Reporter(config, self.status, clock)
        self.id_check = startup.IdCheck(config, is_new_app=False)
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
        except Overtaken:
            log.info("restoring, since another's change came before batches learned ahead")
            self._forget(fold=True)
            return 0
        except (Interrupted, OutOfRange) as failure:
            self._forget()
            interruption = failure
        except Replaced:
            raise Stopped(
                f"a newer worker has taken the name --instance {self.config.instance}: "
                "give each worker a name of its own"
            ) from None
        if interruption:
            return self._retry_after(interruption)
        if self.intake:
            self.reporter.serving()
            self._back_off = 0
        return 0

    def _turn(self) -> KafkaFailure | None:
        fold = self.fold or self._restore()
        if self.member is None:
            self.member = self.client.member(
                self.config.app.name, self.config.sources, self.config.instance
            )
        self._poll(self.member)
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
        if self.clock() >= self._survey_at:
            self._survey(self.intake, fold)
        return interruption

    def _restore(self) -> Fold:
        self.reporter.enter("restoring")
        if not self.status.restores:
            self.client.topics([self.config.input])
            self._connect_by = None
            startup.prepare_topics(self.client, self.config)
        fold = startup.restore_or_start(self.client, self.config, self.id)
        if not self.status.restores:
            startup.check_origin(self.config, fold)
            self.id_check = startup.IdCheck(self.config, is_new_app=not fold.progress)
        self.journal = self.journal or self.client.reader()
        self.journal.read_from({self.config.app.journal: fold.position})
        self.status.restores += 1
        self.reporter.restored(self._engine(fold))
        self.fold = fold
        return fold

    def _engine(self, fold: Fold) -> Engine:
        """The fold's engine, checked against the options whenever it is a new one."""
        assert fold.engine
        if fold.engine is not self.status.engine:
            if difference := self.config.blueprint.adopt(fold.engine):
                raise Stopped(
                    f"{difference}: leave the option out, or change the stored state with "
                    "`streamnb export` and `streamnb rollback`"
                )
            startup.check_can_be_labelled(self.config, fold.engine)
            self.status.engine = fold.engine
        return fold.engine

    def _poll(self, member: Member) -> None:
        intake = self.intake
        if intake and intake.hand and not intake.is_stuck:
            return
        polled = member.poll(BATCH, 0 if self.catching_up else POLL_SECONDS)
        if intake and member.assignment is intake.assignment:
            intake.receive(polled)
        else:
            self.intake, self.status.is_sole = None, False

    def _follow(self, fold: Fold, timeout: float) -> None:
        """Apply what is newly committed in the journal."""
        assert self.journal
        partition, deadline = self.config.app.journal, self.clock() + FOLD_SECONDS
        before = fold.engine
        try:
            while self.clock() < deadline and (polled := self.journal.poll(64, timeout)):
                for message in polled[partition]:
                    fold.take(message)
                timeout = 0
        except OutOfRange:
            self._forget(fold=True)
            raise OutOfRange("the journal no longer holds what this worker needs next") from None
        fold.position = max(fold.position, self.journal.position(partition))
        if (engine := self._engine(fold)) is not before:
            log.info("rolled back to a model of %d examples", engine.model.core.examples)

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
            # This settles the id's last transaction, whether it is open or its outcome unknown.
            self.producer = self.producer or self.client.producer(self.id)
            self.catching_up = assignment, self.client.offsets([journal], END)[journal]
        elif fold.position >= self.catching_up[1]:
            self.intake = self._seek(member, assignment, fold)
            self.catching_up, self._survey_at = None, 0
        else:
            self.status.journal_lag = self.catching_up[1] - fold.position

    def _seek(self, member: Member, assignment: Assignment, fold: Fold) -> Intake:
        topics = self._topics(fold)
        everything, owned = startup.partitions_of(topics), sorted(assignment.partitions)
        committed = member.committed(owned)
        check_same_journal(self.config.app, fold.journal_id, committed)
        firsts, lasts = self.client.offsets(owned, START), self.client.offsets(owned, END)
        starts = {
            p: starting_point(
                self.config,
                p,
                topics[p[0]],
                range(firsts[p], lasts[p]),
                committed.get(p),
                fold.progress.get(p),
            )
            for p in owned
        }
        ends = self.client.offsets(everything, STABLE_END)
        intake = Intake(self.config, member, assignment, fold, starts, ends)
        self.status.is_sole = assignment.partitions == set(everything)
        log.info("serving %d of %d partitions", len(owned), len(everything))
        return intake

    def _topics(self, fold: Fold) -> dict[str, Topic]:
        """The input and the labels, by fresh metadata."""
        app = self.config.app
        topics = self.client.topics(names := [app.journal[0], *self.config.sources])
        for name in names:
            if name not in topics:
                raise Interrupted(f"there is no topic {name}")
        if topics.pop(app.journal[0]).id != fold.journal_id:
            raise Stopped(f"topic {app.journal[0]} was deleted and created again: {app.rebuilding}")
        return topics

    def _work(self, intake: Intake, fold: Fold) -> KafkaFailure | None:
        """One transaction. Returns the failure of a decoder that cut it short."""
        assert self.producer
        batch_id, learn_ahead = os.urandom(16), self.status.is_sole and self.config.learn
        try:
            engine = self._engine(fold)
            results, taken = intake.score(engine, learn_ahead)
            self.id_check.see(results, engine.settings)
            if not (news := intake.news()):
                return results.interruption
            if learn_ahead:
                fold.ahead.append(batch_id)
            transactions.commit(
                self.producer,
                self.config,
                fold.journal_id,
                batch_id,
                results,
                news,
                intake.assignment.membership,
            )
        except KafkaFailure:
            self._forget(producer=True, fold=learn_ahead)
            raise
        self.reporter.committed(results, taken)
        return results.interruption

    def _survey(self, intake: Intake, fold: Fold) -> None:
        """Look at the topics. An idle worker learns in no other way that the cluster is away."""
        self._survey_at = self.clock() + SURVEY_SECONDS
        topics, journal = self._topics(fold), self.config.app.journal
        for progress in intake.progress.values():
            if progress.topic_id != topics[progress.topic].id:
                raise OutOfRange(f"topic {progress.topic} was deleted and created again")
        ends = self.client.offsets([journal, *startup.partitions_of(topics)], STABLE_END)
        journal_end = ends.pop(journal)
        self.status.journal_lag = max(0, journal_end - fold.position)
        if fold.position >= self._fold_to:
            self._fold_to = journal_end
        self.status.lag = {p: max(0, ends[p] - at.offset) for p, at in intake.progress.items()}
        intake.renew(ends)

    def _takes_snapshots(self) -> bool:
        return self.intake is not None and (self.config.input, 0) in self.intake.progress

    def _forget(self, producer: bool = False, fold: bool = False) -> None:
        """Drop the records in hand, so that Kafka is asked again what was committed."""
        if self.intake and self.member and self.member.assignment is self.intake.assignment:
            with suppress(KafkaFailure):
                self.member.read_from({})
        self.intake, self.catching_up, self.status.is_sole = None, None, False
        if producer and self.producer:
            spent, self.producer = self.producer, None
            spent.close()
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
        with suppress(KafkaFailure, Overtaken):
            if self.member:  # first, so that the others take over meanwhile
                leaving, self.member = self.member, None
                leaving.close()
            self._follow(fold, 0)
            if self._settle(fold):
                if self._takes_snapshots() and fold.unsaved_bytes:
                    self.snapshotter.idle.wait()
                    self.snapshotter.take(fold)
                engine = self._engine(fold)
                log.info("stopping at model version %d, digest %s", engine.version, engine.digest())

    def close(self) -> None:
        for each in (self.member, self.producer, self.journal):
            if each:
                with suppress(KafkaFailure):
                    each.close()
        self.snapshotter.idle.wait()
