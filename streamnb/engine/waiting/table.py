"""The table of events that await a label, labelled events, and early labels.

Nothing that it answers depends on which of them are on disk. Which are is itself decided by the
table's history alone, so all workers of an app write the same segments.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Iterable, Sequence
from typing import Any

import cython

from ...errors import BadInput, StoreError, show
from ..values import without_point
from .event import Event
from .queue import Queue, QueueState
from .segments import Segments, SegmentState
from .store import Store

if not cython.compiled:
    from math import ceil

    from .event import new_event
    from .index import LEVELS, STEPS, level_of
    from .runs import take_run
    from .segments import SEGMENT_BYTES, SEGMENT_EVENTS

# Below this share of the capacity, the sample grows again.
ROOMY = 0.75
# A table that uses the disk holds only one part in so many of its budget in memory, since a
# snapshot copies that part each time.
SPILLING = 16


def new_level() -> dict[Any, Event]:
    """A dict that has had a key other than a string keeps its keys' hashes beside them.

    That saves a cache miss for each collision, and for each key when it grows.
    """
    level: dict[Any, Any] = {None: None}
    del level[None]
    return level


class Table:
    """An id is in at most one queue. Those on a level below `cut` are not kept waiting."""

    def __init__(self, capacity: int | None, store: Store) -> None:
        self.cut = 0.0
        self.levels: list[Any] = [None] * LEVELS  # for each, its events in memory by id
        self.leaving: list[str] = []  # the sorted ids of the level just below the cut
        self.disk = Segments(store)
        self.budget = store.memory_bytes
        self.waiting = Queue(self.disk)
        self.labelled = Queue(self.disk)
        self.early = Queue(self.disk)
        self.has_points = False
        self.limit(capacity)

    def limit(self, capacity: int | None) -> None:
        self.capacity = sys.maxsize if capacity is None else capacity
        if capacity is None:
            self.cut, self.leaving = 0.0, []

    def queue_of(self, event: Event) -> Queue:
        if event.label is None:
            return self.waiting
        return self.labelled if event.names else self.early

    def find(self, id: str) -> Event | None:
        number = level_of(id)
        level = self.levels[number]
        event: Event | None = None if level is None else level.get(id)
        return self.disk.find(id, number) if event is None and self.disk.count > 0 else event

    def spelling_of(self, id: str) -> str:
        """Format 1 stored the id 7.0 as `7.0`. If `7` is kept too, the one that waits is meant."""
        stored = self.find(id + ".0") if self.has_points or self.disk.has_points else None
        if stored is None or without_point(stored.id) != id:
            return id
        plain = self.find(id)
        is_meant = plain is None or (stored.label is None and plain.label is not None)
        return stored.id if is_meant else id

    def add(self, event: Event) -> None:
        if event.id.endswith(".0"):
            self.has_points = True
        number = level_of(event.id)
        level = self.levels[number]
        if level is None:
            level = self.levels[number] = new_level()
        level[event.id] = event
        self.queue_of(event).push(event)

    def remove(self, event: Event) -> None:
        if event.place >= 0:
            level = self.levels[level_of(event.id)]
            del level[event.id]
        self.queue_of(event).remove(event)

    def pop_older(self, queue: Queue, moment: float) -> Event | None:
        """Removes the queue's oldest event, if it came before that moment."""
        oldest = queue.oldest()
        if oldest is None or not oldest.since < moment:
            return None
        self.remove(oldest)
        return oldest

    def restamp(self, id: Any, moment: float) -> None:
        """Starts an event's wait again. It keeps its place in the queue."""
        event = None if id is None else self.find(id)
        if event is not None:
            later = new_event(id, moment, event.label, event)
            if event.place >= 0:
                self.levels[level_of(id)][id] = later
            self.queue_of(event).replace(event, later)

    def memory_bytes(self) -> int:
        return self.waiting.memory_bytes + self.labelled.memory_bytes + self.early.memory_bytes

    def begin_change(self) -> int:
        """Raises StoreError while the disk refuses what the last change left for it."""
        if not self.disk.is_flushed:
            self.disk.flush()
        return self.memory_bytes()

    def end_change(self, bytes_before: int) -> None:
        """Moves to disk what is over the budget, but little more than the change has added."""
        budget = self.budget
        if self.disk.count > 0:
            budget //= SPILLING
            self.waiting.compact()
            self.labelled.compact()
            self.early.compact()
        while self.memory_bytes() > max(budget, bytes_before - 1):
            self.spill()
        if not self.disk.is_flushed:
            try:
                self.disk.flush()
            except StoreError:  # The change is whole, so it is the next one that fails.
                return

    def spill(self) -> None:
        queue = self.waiting
        if self.labelled.memory_bytes > queue.memory_bytes:
            queue = self.labelled
        if self.early.memory_bytes > queue.memory_bytes:
            queue = self.early
        events = take_run(queue.in_memory(), SEGMENT_EVENTS, SEGMENT_BYTES)
        for event in events:
            self.remove(event)
        segment = self.disk.new_segment()
        self.disk.write(segment, events)
        queue.push_segment(segment)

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
        """Drops events while there is no room, and says how many.

        The lowest level is closed to new ids, and then emptied in the order of its ids.
        """
        dropped = 0
        while self.is_overfull():
            closed = cython.cast(cython.Py_ssize_t, ceil(self.cut)) - 1
            if not self.leaving and closed >= 0:
                self.leaving = sorted([*(self.levels[closed] or ()), *self.disk.ids_on(closed)])
            if not self.leaving:
                if closed >= 0:
                    self.levels[closed] = None
                self.cut = closed + 2.0
                continue
            event = self.find(self.leaving.pop())
            if event is not None:
                self.remove(event)
                dropped += 1
        return dropped

    def capture(self) -> list[QueueState]:
        return [self.waiting.capture(), self.labelled.capture(), self.early.capture()]

    def restore(
        self, cut: float, segments: Sequence[list[SegmentState]], events: Iterable[Event]
    ) -> None:
        """`segments` has those of each queue, or is empty. `events` are all the others."""
        if not 0 <= cut <= LEVELS:
            raise BadInput("the stored sample of ids is out of range")
        self.cut = cut if self.capacity < sys.maxsize else 0.0
        for queue, states in zip((self.waiting, self.labelled, self.early), segments, strict=False):
            for state in states:
                queue.push_segment(self.disk.adopt(state))
        is_divided = self.disk.count > 0  # already, between memory and disk
        for event in events:
            is_sampled = level_of(event.id) + 1 >= cut or self.queue_of(event) is self.labelled
            if not is_sampled or self.find(event.id) is not None or not 0 <= event.since < 1e300:
                raise BadInput(f"the stored event {show(event.id)} does not belong in the table")
            bytes_before = self.begin_change()
            self.add(new_event(event.id, event.since, event.label, event))
            if not is_divided:
                self.end_change(bytes_before)
