"""A range of a Kafka topic. It joins no group, commits nothing and creates nothing."""

from __future__ import annotations

import heapq
from collections import deque
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

from ...decoding import Decoder
from ...kafka.port import STABLE_END, START, Client, Message, Partition, Reader
from ...kafka.ranges import read_range
from ...kafka.state.journal import Progress
from ..batch import Batch, Envelope
from .context import Unreadable
from .messages import opened

# Offsets read ahead, over all partitions, so as to merge them by time.
WINDOW = 50_000


class Gone(Unreadable):
    """The topic does not hold the start of the range."""


class Bound(NamedTuple):
    """An offset in every partition, or a time in milliseconds."""

    value: int
    is_time: bool


class TopicRange:
    """From `start` up to, and not including, `stop`. The ends are fixed when it is made."""

    def __init__(
        self,
        client: Client,
        topic: str,
        start: Bound | None = None,
        stop: Bound | None = None,
        only: int | None = None,
        decoder: Decoder | None = None,
    ) -> None:
        self.client = client
        self.decoder = decoder or Decoder()
        found = client.topics([topic])
        if topic not in found:
            raise Unreadable(f"the topic {topic} does not exist: check its name and the servers")
        partitions = [(topic, n) for n in range(found[topic].partitions) if only in (None, n)]
        if not partitions:
            raise Gone(f"the topic {topic} has no partition {only}")
        first, last = client.offsets(partitions, START), client.offsets(partitions, STABLE_END)
        self.starts = first if start is None else self.offsets_at(start, partitions)
        stops = last if stop is None else self.offsets_at(stop, partitions)
        self.ends = {p: min(stops[p], last[p]) for p in partitions}
        for p in partitions:
            if self.starts[p] < first[p]:
                raise Gone(
                    f"{topic}[{p[1]}] now begins at offset {first[p]}, so "
                    f"{first[p] - self.starts[p]:,} offsets of the range are gone: "
                    "give a later --from"
                )
        self.read_until = [Progress(*p, found[topic].id, self.ends[p], None) for p in partitions]
        self.size = sum(max(self.ends[p] - self.starts[p], 0) for p in partitions)
        self.done = 0

    def offsets_at(self, bound: Bound, partitions: list[Partition]) -> dict[Partition, int]:
        if bound.is_time:
            return self.client.offsets(partitions, bound.value)
        return dict.fromkeys(partitions, bound.value)

    def __iter__(self) -> Iterator[Batch]:
        with closing(self.client.reader(headers=True)) as reader:
            if len(self.starts) > 1:
                yield from map(self.as_batch, self.merged(reader))
                return
            for partition, messages in read_range(reader, self.starts, self.ends):
                yield self.as_batch([(partition, message) for message in messages])

    def merged(self, reader: Reader) -> Iterator[list[tuple[Partition, Message]]]:
        """Each partition in its own order; between them, the earlier timestamp first."""
        positions = dict(self.starts)
        queues: dict[Partition, deque[Message]] = {p: deque() for p in positions}
        share = max(WINDOW // len(queues), 100)
        while unread := [p for p in queues if positions[p] < self.ends[p]]:
            ends = {p: min(positions[p] + share, self.ends[p]) for p in unread}
            starts = {p: positions[p] for p in unread if len(queues[p]) <= share // 2}
            for partition, messages in read_range(reader, starts, ends):
                queues[partition] += messages
            positions.update((p, ends[p]) for p in starts)
            is_open = {p for p in unread if positions[p] < self.ends[p]}
            yield list(earliest(queues, is_open))

    def as_batch(self, messages: list[tuple[Partition, Message]]) -> Batch:
        self.done += len(messages)
        records, envelopes = [], []
        for (topic, number), message in messages:
            record, key = opened(message.value, message.key, message.headers, self.decoder)
            time = message.timestamp / 1000 if message.timestamp >= 0 else None
            source = {"topic": topic, "partition": number, "offset": message.offset}
            records.append(record)
            envelopes.append(Envelope(time, key, source))
        return Batch(None, records, [m.offset for _, m in messages], "offset", envelopes)


def earliest(
    queues: dict[Partition, deque[Message]], is_open: set[Partition]
) -> Iterator[tuple[Partition, Message]]:
    """Takes messages in order of time, until a partition that has more to come runs dry."""
    if not all(queues[partition] for partition in is_open):
        return
    heads = sorted((queue[0].timestamp, p) for p, queue in queues.items() if queue)
    while heads:
        _, partition = heapq.heappop(heads)
        queue = queues[partition]
        yield partition, queue.popleft()
        if queue:
            heapq.heappush(heads, (queue[0].timestamp, partition))
        elif partition in is_open:
            return
