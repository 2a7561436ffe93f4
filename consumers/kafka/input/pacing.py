"""Keeps the partitions of a backlog together in time, across all the workers of a group.

Otherwise events could run a whole wait ahead of their labels, or labels of their events, and
expire before the two meet.
"""

import math
from bisect import bisect_right
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

from streamnb.engine import Engine
from streamnb.engine.records import ABSENT, find
from streamnb.engine.values import seconds_of
from streamnb.errors import BadInput

from ..port import Headers, Message, Partition
from ..state.journal import Progress

LEAD = 1 / 16  # of the wait for a label
NEARBY = 256  # messages that are searched for a credible time

TimeOf = Callable[[Message], float | None]  # None for a date that cannot be right


def slowest(
    progress: Mapping[Partition, Progress],
    ends: Mapping[Partition, int],
    among: Collection[Partition],
) -> float:
    """The earliest time of those partitions that have unread records, or infinity."""
    earliest = math.inf
    for partition in among:
        known = progress.get(partition)
        if (known.offset if known else 0) < ends[partition]:
            earliest = min(earliest, -math.inf if not known or known.time is None else known.time)
    return earliest


def horizon(
    partition: Partition,
    progress: Mapping[Partition, Progress],
    ends: Mapping[Partition, int],
    wait: float,
) -> float:
    """The latest time that may be taken: a little past the slowest other that has unread records.

    So the slowest partition is never held back, and the group as a whole cannot stall.
    """
    return slowest(progress, ends, ends.keys() - {partition}) + wait * LEAD


def due(messages: list[Message], time_of: TimeOf, horizon: float) -> int:
    """How many of the messages, which are roughly in order of time, are within the horizon."""

    def time_of_index(index: int) -> float:
        return time_at(messages, index, time_of)

    if horizon == math.inf or time_of_index(len(messages) - 1) <= horizon:
        return len(messages)
    if time_of_index(0) > horizon:
        return 0
    return bisect_right(range(len(messages)), horizon, key=time_of_index)


def time_at(messages: list[Message], index: int, time_of: TimeOf) -> float:
    """Goes by two messages, so that one with a wrong date holds nothing back."""
    for nearby in (
        messages[index : index + NEARBY],
        messages[max(0, index - NEARBY) : index][::-1],
    ):
        if times := list(islice((t for t in map(time_of, nearby) if t is not None), 2)):
            return min(times)
    return -math.inf


class Timing:
    """Reads a message's time as the engine will. It may raise the decoder's Interrupted."""

    def __init__(self, engine: Engine, decode: Callable[[bytes, Headers], Any]) -> None:
        self._engine, self._decode, self._field = engine, decode, engine.settings.time

    def time_of(self, message: Message) -> float | None:
        seconds = self._own_time(message)
        return self._engine.credible_time(message.timestamp / 1000 if seconds is None else seconds)

    def is_undated(self, message: Message) -> bool:
        """Whether it goes by Kafka's timestamp, while the events go by a field."""
        return self._field is not None and self._own_time(message) is None

    def _own_time(self, message: Message) -> float | None:
        if self._field is not None and message.value is not None:
            with suppress(BadInput):
                value = find(self._decode(message.value, message.headers), self._field)
                return None if value is ABSENT else seconds_of(value, self._field)
        return None
