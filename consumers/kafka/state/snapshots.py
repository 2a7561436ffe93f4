"""Snapshots in Kafka: writing them, finding them, and pruning behind them."""

import io
import logging
import os
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from streamnb.engine import EngineState, Settings
from streamnb.snapshot import SnapshotError, verify, write

from ..app import App, create_missing
from ..port import END, START, Client, Interrupted, Partition, Reader, same_topic
from ..ranges import read_range
from . import parts
from .journal import Beginning, Progress
from .segments import Catalogue, Uploader

log = logging.getLogger(__name__)


class Place(msgspec.Struct, array_like=True):
    """Where in the journal a snapshot stands, and what the fold knew there besides the engine."""

    journal_id: str
    position: int
    progress: list[Progress]
    origins: list[str]
    beginning: Beginning = Beginning()
    former: list[Settings] = []
    unread: list[Partition] = []
    catalogue: Catalogue = Catalogue()


class Found(NamedTuple):
    place: Place
    first_offset: int
    snapshot: bytes


_decoder = msgspec.msgpack.Decoder(tuple[Place, bytes])


def read_snapshots(client: Client, reader: Reader, app: App, after: int = 0) -> Iterator[Found]:
    """Yield the snapshots that are whole. A torn one is passed over, and a damaged one named."""
    partition = app.snapshots
    start = client.offsets([partition], START)[partition]
    ends = client.offsets([partition], END)
    assembler, damaged = parts.Assembler(), []
    for _, messages in read_range(reader, {partition: max(start, after)}, ends):
        for message in messages:
            try:
                if payload := assembler.add(message.offset, message.value):
                    place, snapshot = _decoder.decode(payload.data)
                    verify(snapshot)
                    yield Found(place, payload.first_offset, snapshot)
            except parts.OutOfTurn:
                continue  # the rest of a snapshot that began before this read, or was named already
            except (parts.Damaged, ValueError, RecursionError, msgspec.DecodeError) as error:
                damaged.append((message.offset, error))
    if damaged:
        log.warning(
            "passed over a damaged snapshot at offset %d of %s: %s",
            damaged[0][0],
            partition[0],
            damaged[0][1],
        )


class Archive:
    """Stores snapshots, one at a time, on any thread. Two writers do each other no harm."""

    def __init__(self, client: Client, app: App, keep_journal: bool) -> None:
        self._client = client
        self._app = app
        self._keep_journal = keep_journal
        self._topic_id = ""
        self._verified: dict[int, Place] = {}  # by a snapshot's first offset
        self.uploader = Uploader(client, app)

    def store(self, state: EngineState, place: Place) -> int:
        """Write a snapshot, read it back, prune, and return its size without its segments."""
        topic = self._app.snapshots[0]
        # If the topic was deleted, this may be the last copy of the state.
        create_missing(self._client, {topic: (1, self._app.topics[topic])})
        segments, known = state.on_disk(), [place, *self._verified.values()]
        if segments or any(each.catalogue.topic_id for each in known):
            self._read(place.journal_id)
            earlier = [each.catalogue for each in self._verified.values()]
            place = replace(place, catalogue=self.uploader.upload(segments, earlier))
        write(state, file := io.BytesIO(), by_reference=True)
        data = msgspec.msgpack.encode((place, file.getbuffer()))
        del file
        with closing(self._client.producer()) as producer:
            for part in parts.split(os.urandom(16), data):
                producer.send(topic, None, part, partition=0)
                producer.flush()  # one at a time, so that no size makes a flush time out
        size = len(data)
        del data
        self._read(place.journal_id)
        if all(each.position < place.position for each in self._verified.values()):
            raise SnapshotError("the snapshot that was written could not be read back")
        self._prune(place.catalogue.topic_id)
        return size

    def _read(self, journal_id: str) -> None:
        topic = self._client.topics([name := self._app.snapshots[0]]).get(name)
        if topic is None:
            raise Interrupted(f"topic {name} is not known")
        if topic.id != self._topic_id:
            self._topic_id, self._verified = topic.id, {}
        # The last good one is read again, since pruning may make it the only fallback.
        after = max(self._verified, default=0)
        with closing(self._client.reader()) as reader:
            read = {
                found.first_offset: found.place
                for found in read_snapshots(self._client, reader, self._app, after)
                if same_topic(found.place.journal_id, journal_id)
            }
        # Those before it still count: a writer that lags must not prune newer ones than its own.
        self._verified = {at: p for at, p in self._verified.items() if at < after} | read

    def _prune(self, segments_id: str) -> None:
        safe = safe_from_pruning(self._verified, segments_id)
        newest = sorted(safe, key=lambda at: safe[at].position)[-2:]
        if len(newest) < 2:
            return
        if not self._keep_journal:
            self._client.delete_before(self._app.journal, safe[newest[0]].position)
        self._client.delete_before(self._app.snapshots, min(newest))
        self._verified = {at: p for at, p in self._verified.items() if at >= min(newest)}
        remaining = [place.catalogue for at, place in safe.items() if at >= min(newest)]
        if segments_id and (floors := [c.floor for c in remaining if c.topic_id == segments_id]):
            self._client.delete_before(self._app.segments, min(floors))


def safe_from_pruning(places: dict[int, Place], segments_id: str) -> dict[int, Place]:
    """The snapshots whose segments no writer has pruned, or is about to.

    A writer prunes up to the floor of a snapshot that it has seen. So one with a lower floor than
    an earlier one, which only a writer that was overtaken leaves, cannot be relied on.
    """
    safe, highest = {}, 0
    for at, place in sorted(places.items()):
        catalogue = place.catalogue
        is_current = catalogue.topic_id == segments_id
        if not catalogue.offsets or (is_current and catalogue.floor >= highest):
            safe[at] = place
        if is_current:
            highest = max(highest, catalogue.floor)
    return safe
