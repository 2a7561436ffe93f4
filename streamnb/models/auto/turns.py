"""Records that are counted, and wait for their turn to train the weights and the trees.

Under a default label, a reported outcome comes days before those of the events around it. Trained
on at once, it would be compared with older events, and teach that whatever is recent is fraud.
For the same reason, what history said of it is counted only then.
"""

from __future__ import annotations

import heapq
import math
from typing import Any

import msgspec

from ...stats.arrays import State
from ...stats.hashing import is_whole
from ...stats.keys import sort_key

# Past this many, the oldest trains before its turn.
MOST_WAITING = 100_000


class Turn(msgspec.Struct, array_like=True, order=True):
    """`serial` counts the records learned before it, and `clock` is the model's once it was."""

    moment: float
    serial: int
    clock: int
    weight: float
    fingerprint: int
    label: Any
    context: bytes
    names: list[Any]
    values: list[Any]


class Turns:
    """A turn that was withdrawn stays in `heap`, with no weight, until it is the first."""

    def __init__(self) -> None:
        self.heap: list[Turn] = []
        self.by_record: dict[tuple[Any, int], list[Turn]] = {}
        self.count = 0

    def first_moment(self) -> float:
        while self.heap and self.heap[0].weight == 0:
            heapq.heappop(self.heap)
        if self.count > MOST_WAITING:
            return -math.inf
        return self.heap[0].moment if self.heap else math.inf

    def add(self, turn: Turn) -> None:
        heapq.heappush(self.heap, turn)
        self.by_record.setdefault((turn.label, turn.fingerprint), []).append(turn)
        self.count += 1

    def take_first(self) -> Turn:
        """After `first_moment`."""
        turn = heapq.heappop(self.heap)
        self.forget(turn)
        return turn

    def holds(self, label: Any, fingerprint: int) -> bool:
        return (label, fingerprint) in self.by_record

    def withdraw(self, label: Any, fingerprint: int) -> None:
        turn = max(self.by_record[label, fingerprint])
        self.forget(turn)
        turn.weight = 0.0

    def forget(self, turn: Turn) -> None:
        key = turn.label, turn.fingerprint
        self.by_record[key].remove(turn)
        if not self.by_record[key]:
            del self.by_record[key]
        self.count -= 1

    def state(self) -> State:
        waiting = sorted(turn for turn in self.heap if turn.weight > 0)
        return {"waiting": [list(msgspec.structs.astuple(turn)) for turn in waiting]}

    def restore(self, state: State) -> None:
        for turn in msgspec.convert(state["waiting"], list[Turn], builtin_types=[bytes]):
            if not (1e-100 <= turn.weight <= 1e30 and len(turn.names) == len(turn.values)):
                raise msgspec.ValidationError("a record that waits for its turn is out of range")
            self.add(turn)


def in_order(record: dict[Any, Any]) -> tuple[list[Any], list[Any]]:
    """Its names and values, with no trace of the order or of how a source spells its numbers."""
    names = sorted(record, key=sort_key)
    values = [record[name] for name in names]
    return names, [int(each) if type(each) is float and is_whole(each) else each for each in values]
