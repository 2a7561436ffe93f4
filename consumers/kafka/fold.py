"""An app's state, which is a fold over its committed journal."""

import logging
from collections import deque
from collections.abc import Callable

from streamnb.engine import Engine, EngineState, Scored, decode_entry, rolled_back
from streamnb.errors import BadInput
from streamnb.snapshot import SnapshotError, from_bytes

from . import journal
from .app import App, Stopped
from .journal import Batch, Progress, Rollback
from .parts import Assembler, Damaged, Foreign, Payload
from .port import Message, Partition

log = logging.getLogger(__name__)

Observer = Callable[[Scored], object]


class Overtaken(Exception):
    """Another's change came before a batch that was learned ahead, so the order was wrong."""


def engine_in(snapshot: bytes) -> Engine:
    subject = from_bytes(snapshot).subject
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
    ) -> None:
        self.app = app
        self.journal_id = journal_id
        self.position = 0  # the next offset of the journal
        self.engine: Engine | None = None  # until the journal's first Start
        self.progress: dict[Partition, Progress] = {}
        self.origins: list[str] = []
        # The ids of this worker's own batches that the engine has learned already, in order.
        self.ahead: deque[bytes] = deque()
        self.unsaved_bytes = 0  # of the journal, since the last snapshot
        self.snapshot_bytes = 0
        self.observer = observer
        self.last_version = last_version  # for a look at the past
        self._assembler = Assembler()

    @property
    def is_settled(self) -> bool:
        """Whether the engine is exactly the journal before `position`, as a snapshot must be."""
        return not self.ahead and not self._assembler.unfinished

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
        is_learned = bool(self.ahead)
        if is_learned and self.ahead.popleft() != payload.id:
            raise Overtaken
        change = journal.decode(payload.data)
        self.unsaved_bytes += len(payload.data)
        if self.engine is None:
            if not isinstance(change, journal.Start):
                raise Damaged("no first state comes before it")
            self.adopt(engine_in(change.snapshot))
            self.origins.append(change.origin)
        elif isinstance(change, Batch):
            self.progress |= {progress.partition: progress for progress in change.progress}
            if not is_learned:
                apply, may_end = self.engine.apply, self.last_version is not None
                for entry in change.entries:
                    if may_end and self.has_ended:
                        break
                    apply(decode_entry(entry))
        elif isinstance(change, Rollback):
            self.adopt(rolled_back(self.engine.capture(), engine_in(change.snapshot).capture()))
            self.origins.append(change.origin)

    def adopt(self, engine: Engine) -> None:
        engine.observer = self.observer
        self.engine, self._settings = engine, engine.settings

    def capture(self) -> EngineState:
        """A copy of the state, without the thresholds and reasons that are this worker's own."""
        assert self.engine
        return self.engine.capture().with_settings(self._settings)
