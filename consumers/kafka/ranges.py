"""Reading a known range of a topic."""

import time
from collections.abc import Iterator, Mapping

from .port import Interrupted, Message, Partition, Reader

PATIENCE_SECONDS = 30


def read_range(
    reader: Reader,
    starts: Mapping[Partition, int],
    ends: Mapping[Partition, int],
    limit: int = 10_000,
) -> Iterator[tuple[Partition, list[Message]]]:
    """Yield the committed messages from each start up to each end, whatever holes lie between."""
    positions = {p: start for p, start in starts.items() if start < ends[p]}
    if positions:
        reader.read_from(positions)
    last_progress = time.monotonic()
    while positions:
        polled = reader.poll(limit, 0.02)
        for partition, before in list(positions.items()):
            end = ends[partition]
            if messages := [m for m in polled.get(partition, ()) if m.offset < end]:
                yield partition, messages
            positions[partition] = reader.position(partition)
            if positions[partition] > before:
                last_progress = time.monotonic()
            if positions[partition] >= end:
                del positions[partition]
        if time.monotonic() - last_progress > PATIENCE_SECONDS:
            topic, number = min(positions)
            raise Interrupted(f"nothing came from {topic}[{number}] for {PATIENCE_SECONDS} s")
