"""The bounded table of events that await a label, labelled events, and early labels."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Sequence
from typing import Any
from zlib import crc32

from msgspec.structs import replace

from .kept import Kept

SLOT_BYTES = 1024
# A full table gives up an eighth of its sample at a time, so that it is seldom scanned.
THINNING = 7 / 8
# Below this share of the capacity, the sample grows again.
ROOMY = 3 / 4


def rank(id: str) -> float:
    """A fixed place between 0 and 1 for each id, the same in every process."""
    # A checksum is linear, so similar ids need mixing to land independently.
    mixed = crc32(id.encode())
    mixed = ((mixed ^ (mixed >> 16)) * 0x2C1B3C6D) % 4294967296
    mixed = ((mixed ^ (mixed >> 15)) * 0x297A2D39) % 4294967296
    return (mixed + 0.5) / 4294967296.0


def slots_of(kept: Kept) -> int:
    """Large events count as several, so that the capacity bounds memory too."""
    # Names are mostly shared between events.
    return 1 + (len(kept.values) + len(kept.forecast) + len(kept.names) // 4) // SLOT_BYTES


class Queue:
    """Kept items by id, oldest first."""

    def __init__(self) -> None:
        self.items: OrderedDict[str, Kept] = OrderedDict()
        self.slots = 0
        self.head: Kept | None = None  # the oldest, once it has been looked up

    def get(self, id: str) -> Kept | None:
        return self.items.get(id)

    def push(self, kept: Kept) -> None:
        self.items[kept.id] = kept
        self.slots += slots_of(kept)

    def remove(self, kept: Kept) -> None:
        del self.items[kept.id]
        self.slots -= slots_of(kept)
        if kept is self.head:
            self.head = None

    def pop_older(self, moment: float) -> Kept | None:
        """Removes the oldest item, if it came before that moment."""
        if self.slots == 0:
            return None
        oldest = self.head
        if oldest is None:
            oldest = self.head = next(iter(self.items.values()))
        if not oldest.since < moment:
            return None
        self.remove(oldest)
        return oldest

    def restamp(self, id: Any, moment: float) -> None:
        kept = self.items.get(id)
        if kept is not None:
            self.items[id] = replace(kept, since=moment)
            self.head = None

    def to_list(self) -> list[Kept]:
        # Items are never reordered, so the plain dict's order is right, and far quicker to walk.
        return list(dict.values(self.items))


class Table:
    """An id is in at most one queue. Ids that rank at `share` or above are not kept waiting."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.share = 1.0
        self.waiting = Queue()
        self.labelled = Queue()
        self.early = Queue()

    def admits(self, id: str) -> bool:
        if self.share >= 1:
            return True
        if self.waiting.slots + self.early.slots < ROOMY * self.capacity:
            self.share = min(1.0, self.share * (1.0 + 1.0 / self.capacity))
        return rank(id) < self.share

    def is_overfull(self) -> bool:
        return self.waiting.slots + self.early.slots + self.labelled.slots > self.capacity

    def forget_labelled(self) -> int:
        """Drops the oldest labelled events while there is no room, and says how many."""
        dropped = 0
        while self.is_overfull() and self.labelled.pop_older(float("inf")) is not None:
            dropped += 1
        return dropped

    def thin(self) -> int:
        """Shrinks the sample while there is no room, and says how many items that dropped."""
        dropped = 0
        while self.is_overfull():
            self.share *= THINNING
            for queue in (self.waiting, self.early):
                for kept in queue.to_list():
                    if rank(kept.id) >= self.share:
                        queue.remove(kept)
                        dropped += 1
        return dropped

    def restamp(self, id: Any, moment: float) -> None:
        self.waiting.restamp(id, moment)
        self.labelled.restamp(id, moment)
        self.early.restamp(id, moment)

    def restore(self, share: float, queues: Sequence[list[Kept]]) -> None:
        self.share = share
        for queue, items in zip((self.waiting, self.labelled, self.early), queues, strict=True):
            for kept in items:
                queue.push(kept)
