"""An app's state, which is a fold over its committed journal."""

import io
import logging
from collections import deque
from collections.abc import Callable, Iterable
from typing import BinaryIO

from streamnb.engine import (
    RULE,
    Engine,
    EngineState,
    Scored,
    Settings,
    Store,
    decode_entry,
    rolled_back,
)
from streamnb.engine.settings import changed
from streamnb.errors import BadInput
from streamnb.snapshot import SnapshotError, read
from streamnb.snapshot.migration.engine import DEFAULT_MAX_WAITING

from ..app import App, Stopped
from ..port import Message, Partition
from . import journal
from .journal import (
    Batch,
    Beginning,
    Change,
    Configure,
    Piece,
    Progress,
    Rollback,
    Seal,
    Upgrade,
    WithSnapshot,
)
from .parts import Assembler, Damaged, Foreign, Payload
from .segments import Catalogue

log = logging.getLogger(__name__)

FORMER_SETTINGS = 20  # how many are remembered

Observer = Callable[[Scored], object]


class Overtaken(Exception):
    """Another's change came before a batch that was learned ahead, so the order was wrong."""

    def __init__(self, by_a_worker: bool) -> None:
        self.by_a_worker = by_a_worker


def engine_in(snapshot: bytes | BinaryIO, store: Store | None = None) -> Engine:
    with io.BytesIO(snapshot) if isinstance(snapshot, bytes) else snapshot as file:
        subject = read(file, "the snapshot", store).subject
    if not isinstance(subject, Engine):
        raise SnapshotError("the snapshot holds a model where an engine belongs")
    return subject


class Fold:
    def __init__(
        self,
        app: App,
        journal_id: str,
        observer: Observer | None = None,
        last_version: int | None = None,
        store: Store | None = None,
    ) -> None:
        self.app = app
        self.store = store or Store()
        self.journal_id = journal_id
        self.position = 0  # the next offset of the journal
        self.engine: Engine | None = None  # until the journal's first Start
        self.progress: dict[Partition, Progress] = {}
        self.origins: list[str] = []
        self.beginning = Beginning()
        self.settings = Settings()  # as stored, whatever this worker was given
        self.former: list[Settings] = []  # a worker may still be started with these
        self.unread: set[Partition] = set()  # partitions of labels that wait
        self.rule = RULE  # the learning rule at this point of the journal
        self.sealed_for: int | None = None  # the next rule, between its Seal and its Upgrade
        self._after_seal: list[tuple[Change, bytes | BinaryIO]] = []
        self._pieces: dict[bytes, BinaryIO] = {}  # of snapshots whose change is yet to come
        # The ids of this worker's own batches that the engine has learned already, in order.
        self.ahead: deque[bytes] = deque()
        self.unsaved_bytes = 0  # of the journal, since the last snapshot
        self.snapshot_bytes = 0
        self.catalogue = Catalogue()  # of the snapshot that it began with
        self.observer = observer
        self.last_version = last_version  # for a look at the past
        self._assembler = Assembler()

    @property
    def is_settled(self) -> bool:
        """Whether the engine is exactly the journal before `position`, as a snapshot must be."""
        return not (self.ahead or self._assembler.unfinished or self._pieces or self.sealed_for)

    @property
    def has_ended(self) -> bool:
        if self.engine is None or self.last_version is None:
            return False
        return self.engine.version >= self.last_version

    def take(self, message: Message) -> None:
        try:
            if payload := self._assembler.add(message.offset, message.value):
                self._apply(payload)
        except Foreign as error:
            log.warning("skipped offset %d of %s: %s", message.offset, self.app.journal[0], error)
        except (Damaged, BadInput, SnapshotError) as error:
            raise Stopped(
                f"offset {message.offset} of {self.app.journal[0]} is damaged ({error}): "
                f"{self.app.rebuilding}"
            ) from None
        self.position = message.offset + 1

    def _apply(self, payload: Payload) -> None:
        self.unsaved_bytes += len(payload.data)
        if self.ahead:
            if self.ahead.popleft() != payload.id:
                raise Overtaken(isinstance(journal.decode(payload.data), Batch))
            self._advance(journal.progress_in(payload.data))
            return
        change = journal.decode(payload.data)
        if isinstance(change, Piece):
            self._spool(change.change, change.data)
            return
        snapshot: bytes | BinaryIO = change.snapshot if isinstance(change, WithSnapshot) else b""
        if payload.id in self._pieces and isinstance(snapshot, bytes):
            self._spool(payload.id, snapshot)
            snapshot = self._pieces.pop(payload.id)
        if self.engine is None:
            if not isinstance(change, journal.Start):
                raise Damaged("no first state comes before it")
            self.begin(engine_in(snapshot, self.store))
            self.origins.append(change.origin)
            self.beginning = change.beginning
            self._advance(change.beginning.progress)
        elif isinstance(change, Seal):
            if change.rule > (self.sealed_for or self.rule):
                self._check_rule(change.rule)
                self.sealed_for = change.rule
        elif isinstance(change, Upgrade):
            if change.rule == self.sealed_for:
                self.rule = change.rule
                self._adopt(engine_in(snapshot, self.store))
                self.engine.count_change()
                self.unseal()
        elif self.sealed_for:  # from an old worker that had not yet come to the seal
            self._after_seal.append((change, snapshot))
        else:
            self._change(self.engine, change, snapshot)

    def _spool(self, id: bytes, data: bytes) -> None:
        with self.store.explaining():
            if id not in self._pieces:
                self._pieces[id] = self.store.spool()
            self._pieces[id].write(data)
            self._pieces[id].flush()

    def unseal(self) -> None:
        """Apply what came after the seal."""
        waiting, self._after_seal, self.sealed_for = self._after_seal, [], None
        for change, snapshot in waiting:
            if self.engine and not self.has_ended:
                self._change(self.engine, change, snapshot)

    def _change(self, engine: Engine, change: Change, snapshot: bytes | BinaryIO) -> None:
        if isinstance(change, Batch):
            self._advance(change.progress)
            self.mark_unread(change.unread)
            apply, may_end = engine.apply, self.last_version is not None
            for entry in change.entries:
                if may_end and self.has_ended:
                    break
                apply(decode_entry(entry))
        elif isinstance(change, Rollback):
            self._remember(self.settings)
            earlier = engine_in(snapshot, self.store).capture()
            self._adopt(rolled_back(engine.capture(), earlier))
            self.origins.append(change.origin)
        elif isinstance(change, Configure):
            try:
                settings = changed(self.settings, change.changes)
            except BadInput as error:  # it was sound until another change came first
                log.warning("passed over a change of settings: %s", error)
                return
            self._remember(self.settings)
            self.settings = settings
            engine.adopt(settings)
            engine.count_change()

    def _advance(self, progress: list[Progress]) -> None:
        self.progress |= {each.partition: each for each in progress}

    def mark_unread(self, marks: Iterable[tuple[Partition, bool]]) -> None:
        assert self.engine
        for partition, is_unread in marks:
            (self.unread.add if is_unread else self.unread.discard)(partition)
        self.engine.await_unread_labels(bool(self.unread))

    def _remember(self, settings: Settings) -> None:
        if settings not in self.former:
            self.former = [*self.former, settings][-FORMER_SETTINGS:]

    def _check_rule(self, rule: int) -> None:
        if rule > RULE:
            raise Stopped(
                f"app {self.app.name} has moved on to learning rule {rule}, and this streamnb "
                f"follows rule {RULE}: upgrade streamnb"
            )

    def begin(self, engine: Engine) -> None:
        """Take the state that the fold starts from."""
        self._check_rule(engine.stored_rule)
        self.rule = engine.stored_rule
        self._adopt(engine)
        if self.rule == 1 and self.settings.max_waiting is None:
            # A worker may spell out the default that the migration has lifted.
            self._remember(changed(self.settings, {"max_waiting": DEFAULT_MAX_WAITING}))

    def _adopt(self, engine: Engine) -> None:
        engine.observer, engine.stored_rule = self.observer, self.rule
        engine.await_unread_labels(bool(self.unread))
        self.engine = engine
        self.settings = engine.settings

    def capture(self) -> EngineState:
        """A copy of the state, without the thresholds and reasons that are this worker's own."""
        assert self.engine
        return self.engine.capture().with_settings(self.settings)
