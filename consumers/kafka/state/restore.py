"""Rebuilding an app's state from Kafka: a snapshot, then the journal from its position."""

import io
import logging
from contextlib import closing

from streamnb.engine import Store
from streamnb.snapshot import SnapshotError, read_head

from ..app import App, Stopped
from ..port import END, START, Client, OutOfRange, Reader, same_topic
from ..ranges import read_range
from .fold import Fold, Observer, engine_in
from .segments import download
from .snapshots import Found, read_snapshots

log = logging.getLogger(__name__)

POLL_MESSAGES = 256  # of up to half a megabyte each


def restore(
    client: Client,
    app: App,
    until: int = END,
    oldest: bool = False,
    observer: Observer | None = None,
    version: int | None = None,
    store: Store | None = None,
) -> Fold:
    """Fold the journal up to END, or to STABLE_END, which waits for no open transaction.

    `oldest` starts as far back as the journal reaches, so that `observer` sees all that is left.
    With `version`, only the engine is of use: it stops at that version, if it gets so far.
    Raises OutOfRange if a worker pruned meanwhile: call it again.
    """
    topics = client.topics([app.journal[0], app.snapshots[0]])
    if app.journal[0] not in topics:
        raise Stopped(f"there is no topic {app.journal[0]}: check --app {app.name}")
    fold = Fold(app, topics[app.journal[0]].id, observer, version, store)
    # The start is read before the snapshots and the end after them, so that a worker that is
    # writing and pruning meanwhile cannot make a sound journal look broken.
    start = client.offsets([app.journal], START)[app.journal]
    with closing(client.reader()) as reader:
        found = _snapshots(client, reader, app) if app.snapshots[0] in topics else []
        ends = client.offsets([app.journal], until)
        if not all(same_topic(each.place.journal_id, fold.journal_id) for each in found):
            raise Stopped(
                f"topic {app.journal[0]} was deleted and created again, so what was learned after "
                f"the last snapshot is lost: save that with `export --last-snapshot`; "
                f"{app.rebuilding}"
            )
        usable = [each for each in found if each.place.position >= start]
        if not (oldest and start == 0):
            _load_first(client, reader, fold, usable[::-1] if oldest else usable)
        if start > 0 and version is not None and usable:
            oldest_kept = _version_in(usable[-1])
            if oldest_kept > version:
                raise Stopped(
                    f"version {version} has been pruned: the oldest kept is {oldest_kept}"
                )
        del found, usable
        _check_no_gap(client, fold, start)
        for _, messages in read_range(reader, {app.journal: fold.position}, ends, POLL_MESSAGES):
            for message in messages:
                if fold.has_ended:
                    return fold
                fold.take(message)
    fold.position = max(fold.position, ends[app.journal])
    return fold


def live_fold(client: Client, app: App, store: Store | None = None) -> Fold:
    """All that is committed, for a command that looks on."""
    fold = restore(client, app, store=store)
    if fold.engine is None:
        raise Stopped(f"app {app.name} has no state yet: start `streamnb serve` first")
    fold.unseal()
    return fold


def last_snapshot(client: Client, app: App, store: Store | None = None) -> Fold:
    """The newest snapshot alone, for when the journal is lost."""
    fold = Fold(app, "", store=store)
    if client.topics([app.snapshots[0]]):
        with closing(client.reader()) as reader:
            _load_first(client, reader, fold, _snapshots(client, reader, app))
    if fold.engine is None:
        raise Stopped(f"there is no snapshot in {app.snapshots[0]}: check --app {app.name}")
    return fold


def _snapshots(client: Client, reader: Reader, app: App) -> list[Found]:
    """Newest first."""
    return sorted(read_snapshots(client, reader, app), key=lambda found: -found.place.position)


def _version_in(found: Found) -> int:
    return int(read_head(io.BytesIO(found.snapshot), "the snapshot")["engine"]["version"])


def _load_first(client: Client, reader: Reader, fold: Fold, candidates: list[Found]) -> None:
    partition = fold.app.snapshots
    for found in candidates:
        place, offset, snapshot = found
        if fold.last_version is not None and _version_in(found) > fold.last_version:
            continue
        try:
            segments = download(client, reader, fold.app, place.catalogue, fold.store)
            engine = engine_in(snapshot, fold.store)
            del segments  # which only had to stay until the engine held them
        except SnapshotError as error:
            if offset < client.offsets([partition], START)[partition]:
                raise OutOfRange("the snapshot was pruned while it was read") from None
            log.warning(
                "passed over the snapshot at offset %d of %s: %s", offset, partition[0], error
            )
            continue
        fold.beginning, fold.former, fold.unread = place.beginning, place.former, set(place.unread)
        fold.begin(engine)
        fold.position, fold.origins = place.position, place.origins
        fold.progress = {progress.partition: progress for progress in place.progress}
        fold.snapshot_bytes, fold.catalogue = len(snapshot), place.catalogue
        return


def _check_no_gap(client: Client, fold: Fold, start: int) -> None:
    app = fold.app
    end = client.offsets([app.journal], END)[app.journal]
    if fold.position < start:
        raise Stopped(
            f"{app.journal[0]} has a gap: it starts at offset {start}, and no good snapshot "
            f"reaches that far: {app.rebuilding}"
        )
    if fold.position > end:
        raise Stopped(
            f"{app.journal[0]} has lost its end: it stops at offset {end}, and a snapshot stands "
            f"at {fold.position}: save that with `export --last-snapshot`; {app.rebuilding}"
        )
