"""The bounded table of events that await a label, labelled events, and early labels.

It is made of small dicts, so that no growth, scan or garbage collection takes long.
"""

from __future__ import annotations

import math
from collections import OrderedDict
from typing import Any

import cython

from ..errors import BadInput, show
from .kept import Kept
from .values import without_point

if not cython.compiled:
    from math import ceil, log

    from .kept import new_kept

LOW_BITS = 2**32 - 1
PAGE_SIZE = 256
SLOT_BYTES = 1024
# Each level holds about 1/STEPS of the ids that are on it or above.
STEPS = 1024
LEVELS = int(STEPS * math.log(2.0**33)) + 1
# Below this share of the capacity, the sample grows again.
ROOMY = 0.75


def level_of(id: str) -> int:
    """A fixed level for each id, the same in every process. exp(-n / STEPS) reach level n."""
    mixed = 0x4F1BBCDC
    for character in id:
        mixed = ((mixed ^ ord(character)) * 0x01000193) & LOW_BITS
    mixed = ((mixed ^ (mixed >> 16)) * 0x2C1B3C6D) & LOW_BITS
    mixed = ((mixed ^ (mixed >> 15)) * 0x297A2D39) & LOW_BITS
    level: int = cython.cast(cython.Py_ssize_t, -STEPS * log((mixed + 0.5) / (LOW_BITS + 1.0)))
    return level


def new_level() -> dict[Any, Kept]:
    """A dict that has had a key other than a string keeps its keys' hashes beside them.

    That saves a cache miss for each collision, and for each key when it grows.
    """
    level: dict[Any, Any] = {None: None}
    del level[None]
    return level


def slots_of(kept: Kept) -> int:
    """Large events count as several, so that the capacity bounds memory too."""
    # Names are mostly shared between events.
    size = len(kept.id) + len(kept.values) + len(kept.forecast) + len(kept.names) // 4
    return 1 + size // SLOT_BYTES


class Queue:
    """Kept items, oldest first, in numbered pages.

    A capture takes the pages as they are, and the next change to one of them works on a copy.
    """

    def __init__(self) -> None:
        self.pages: OrderedDict[int, dict[str, Kept]] = OrderedDict({0: {}})
        self.captured: set[int] = set()
        self.last = 0
        self.head: Kept | None = None  # the oldest, once it has been looked up
        self.count = self.slots = 0

    def own(self, number: int) -> dict[str, Kept]:
        if number in self.captured:
            self.captured.remove(number)
            self.pages[number] = self.pages[number].copy()
        return self.pages[number]

    def push(self, kept: Kept) -> None:
        page = self.own(self.last)
        page[kept.id] = kept
        kept.page = self.last
        self.count += 1
        self.slots += slots_of(kept)
        if len(page) >= PAGE_SIZE:
            self.last += 1
            self.pages[self.last] = {}

    def remove(self, kept: Kept) -> None:
        page = self.own(kept.page)
        del page[kept.id]
        self.count -= 1
        self.slots -= slots_of(kept)
        if kept is self.head:
            self.head = None
        if len(page) == 0 and kept.page != self.last:
            del self.pages[kept.page]
        elif len(page) in (4, 32) and kept.page != self.last:
            self.pages[kept.page] = page.copy()  # A dict gives no memory back by itself.

    def replace(self, old: Kept, kept: Kept) -> None:
        kept.page = old.page
        self.own(old.page)[old.id] = kept
        self.head = None

    def oldest(self) -> Kept | None:
        if self.head is None and self.count > 0:
            page = self.pages[next(iter(self.pages))]
            for kept in page.values():
                self.head = kept
                break
        return self.head

    def capture(self) -> list[dict[str, Kept]]:
        self.captured = set(self.pages)
        return list(self.pages.values())


class Table:
    """An id is in at most one queue. Those on a level below `cut` are not kept waiting."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.cut = 0.0
        self.levels: list[Any] = [None] * LEVELS  # for each, its items by id
        self.leaving: list[str] = []  # the sorted ids of the level just below the cut
        self.waiting = Queue()
        self.labelled = Queue()
        self.early = Queue()
        self.has_points = False

    def queue_of(self, kept: Kept) -> Queue:
        return self.waiting if kept.label is None else self.labelled if kept.names else self.early

    def find(self, id: str) -> Kept | None:
        level = self.levels[level_of(id)]
        return None if level is None else level.get(id)

    def spelling_of(self, id: str) -> str:
        """Format 1 stored the id 7.0 as `7.0`. If `7` is kept too, the one that waits is meant."""
        stored = self.find(id + ".0") if self.has_points else None
        if stored is None or without_point(stored.id) != id:
            return id
        plain = self.find(id)
        is_meant = plain is None or (stored.label is None and plain.label is not None)
        return stored.id if is_meant else id

    def add(self, kept: Kept) -> None:
        if kept.id.endswith(".0"):
            self.has_points = True
        number = level_of(kept.id)
        level = self.levels[number]
        if level is None:
            level = self.levels[number] = new_level()
        level[kept.id] = kept
        self.queue_of(kept).push(kept)

    def remove(self, kept: Kept) -> None:
        level = self.levels[level_of(kept.id)]
        del level[kept.id]
        self.queue_of(kept).remove(kept)

    def pop_older(self, queue: Queue, moment: float) -> Kept | None:
        """Removes the queue's oldest item, if it came before that moment."""
        oldest = queue.oldest()
        if oldest is None or not oldest.since < moment:
            return None
        self.remove(oldest)
        return oldest

    def restamp(self, id: Any, moment: float) -> None:
        """Starts an item's wait again. It keeps its place in the queue."""
        kept = None if id is None else self.find(id)
        if kept is not None:
            later = self.levels[level_of(id)][id] = new_kept(id, moment, kept.label, kept)
            self.queue_of(kept).replace(kept, later)

    def admits(self, id: str) -> bool:
        if self.cut > 0 and self.waiting.slots + self.early.slots < ROOMY * self.capacity:
            self.cut = max(0.0, self.cut - 1.0 * STEPS / self.capacity)
            self.leaving.clear()
        return self.cut == 0 or level_of(id) >= self.cut

    def share(self) -> float:
        """The share of all ids that `admits` takes."""
        return math.exp(-ceil(self.cut) / STEPS)

    def is_overfull(self) -> bool:
        return self.waiting.slots + self.early.slots + self.labelled.slots > self.capacity

    def forget_labelled(self) -> int:
        """Drops the oldest labelled events while there is no room, and says how many."""
        dropped = 0
        while self.is_overfull() and self.pop_older(self.labelled, math.inf) is not None:
            dropped += 1
        return dropped

    def thin(self) -> int:
        """Drops items while there is no room, and says how many.

        The lowest level is closed to new ids, and then emptied in the order of its ids.
        """
        dropped = 0
        while self.is_overfull():
            closed = cython.cast(cython.Py_ssize_t, ceil(self.cut)) - 1
            level = self.levels[closed] if closed >= 0 else None
            if not level:
                if level is not None:
                    self.levels[closed] = None
                self.cut, self.leaving = closed + 2.0, []
                continue
            if not self.leaving:
                self.leaving = sorted(level)
            kept = level.get(self.leaving.pop())
            if kept is not None:
                self.remove(kept)
                dropped += 1
        return dropped

    def capture(self) -> list[dict[str, Kept]]:
        return self.waiting.capture() + self.labelled.capture() + self.early.capture()

    def restore(self, cut: float, events: Any) -> None:
        if not 0 <= cut <= LEVELS:
            raise BadInput("the stored sample of ids is out of range")
        self.cut = cut
        for kept in events:
            is_unsampled = level_of(kept.id) + 1 < cut and self.queue_of(kept) is not self.labelled
            if is_unsampled or self.find(kept.id) is not None or not 0 <= kept.since < 1e300:
                raise BadInput(f"the stored event {show(kept.id)} does not belong in the table")
            self.add(new_kept(kept.id, kept.since, kept.label, kept))
