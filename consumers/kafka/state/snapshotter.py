"""When a worker takes a snapshot, and the thread that stores it."""

import logging
import threading
import time
from collections.abc import Callable

from streamnb.errors import StreamnbError

from ..config import Config
from ..monitoring.status import Status
from ..port import Client
from .fold import Fold
from .snapshots import Archive, Place

log = logging.getLogger(__name__)

# A restart folds this much of the journal in a second or two.
JOURNAL_BYTES = 64 << 20

Background = Callable[[Callable[[], None]], object]


def on_a_thread(job: Callable[[], None]) -> None:
    threading.Thread(target=job, name="snapshot", daemon=True).start()


class Snapshotter:
    def __init__(
        self,
        client: Client,
        config: Config,
        status: Status,
        clock: Callable[[], float],
        background: Background,
    ) -> None:
        self._archive = Archive(client, config.app, config.keep_journal)
        self._interval = config.snapshot_seconds
        self._status = status
        self._clock = clock
        self._background = background
        self._taken_at = clock()
        self.idle = threading.Event()
        self.idle.set()

    def is_due(self, fold: Fold) -> bool:
        """A large state is saved less often, so that snapshots cost in step with the journal."""
        if not self.idle.is_set():
            return False
        is_old = self._clock() - self._taken_at >= self._interval
        if is_old and fold.unsaved_bytes > fold.snapshot_bytes // 16:
            return True
        return fold.unsaved_bytes > max(JOURNAL_BYTES, fold.snapshot_bytes)

    def take(self, fold: Fold) -> None:
        """Copy the state now, and store it in the background."""
        state = fold.capture()
        progress, origins = list(fold.progress.values()), list(fold.origins)
        place = Place(
            fold.journal_id,
            fold.position,
            progress,
            origins,
            fold.beginning,
            fold.former,
            sorted(fold.unread),
            fold.catalogue,
        )
        fold.unsaved_bytes, self._taken_at = 0, self._clock()

        def store() -> None:
            try:
                fold.snapshot_bytes = size = self._archive.store(state, place)
                self._status.snapshot_bytes = size + self._archive.uploader.sent_bytes
                self._status.snapshot_at = time.time()
            except StreamnbError as error:
                self._status.snapshot_failures += 1
                log.warning("a snapshot failed, so the journal grows until the next: %s", error)
            finally:
                self.idle.set()

        self.idle.clear()
        self._background(store)
