"""Keeps the partitions of a backlog together in time, across all the workers of a group.

Otherwise events could run a whole wait ahead of their labels, or labels of their events, and
expire before the two meet.
"""

import math
from bisect import bisect_right
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import reduce
from operator import getitem
from typing import Any

from streamnb.engine.values import seconds_of
from streamnb.errors import BadInput

from .journal import Progress
from .port import Message, Partition

LEAD = 1 / 16  # of the wait for a label

TimeOf = Callable[[Message], float]


def horizon(
    partition: Partition,
    progress: Mapping[Partition, Progress],
    ends: Mapping[Partition, int],
    wait: float,
) -> float:
    """The latest time that may be taken: a little past the slowest other that has unread records.

    So the slowest partition is never held back, and the group as a whole cannot stall.
    """
    slowest = math.inf
    for other, end in ends.items():
        known = progress.get(other)
        if other != partition and (known.offset if known else 0) < end:
            slowest = min(slowest, -math.inf if not known or known.time is None else known.time)
    return slowest + wait * LEAD


def due(messages: list[Message], time_of: TimeOf, horizon: float) -> int:
    """How many of the messages, which are roughly in order of time, are within the horizon."""

    def time_at(index: int) -> float:
        return next_time(messages[index : index + 2], time_of)

    if horizon == math.inf or time_at(len(messages) - 1) <= horizon:
        return len(messages)
    if time_at(0) > horizon:
        return 0
    return bisect_right(range(len(messages)), horizon, key=time_at)


def next_time(messages: list[Message], time_of: TimeOf) -> float:
    """Goes by two messages, so that one with a wrong date holds nothing back."""
    return min(map(time_of, messages[:2]))


def clock_of(field: str | None, decode: Callable[[bytes], Any]) -> TimeOf:
    """Reads a message's time as the engine will."""
    path = (field or "").split(".")

    def time_of(message: Message) -> float:
        seconds = None
        if field is not None and message.value is not None:
            with suppress(BadInput, KeyError, TypeError):
                record = decode(message.value)
                value = record[field] if field in record else reduce(getitem, path, record)
                seconds = seconds_of(value, field)
        return message.timestamp / 1000 if seconds is None else seconds

    return time_of
