"""Events in the order of their coming: segments on disk, then pages in memory."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import cython

from .event import Event
from .segments import Segment, Segments, SegmentState

if not cython.compiled:
    from .event import size_of, slots_of

# Pages are small dicts, so that no growth, scan or garbage collection takes long.
PAGE_SIZE = 256
OBJECT_BYTES = 300  # what an event takes in memory beyond its contents
# A segment is written anew once only one in so many of its events is left.
SPARSE = 4


class QueueState(NamedTuple):
    """A queue at one moment."""

    segments: list[SegmentState]
    pages: list[dict[str, Event]]

    def in_memory(self) -> Iterator[Event]:
        return events_in(self.pages)

    def events(self) -> Iterator[Event]:
        on_disk = chain.from_iterable(map(SegmentState.events, self.segments))
        return chain(on_disk, self.in_memory())


def events_in(pages: list[dict[str, Event]]) -> Iterator[Event]:
    return chain.from_iterable(map(dict.values, pages))


class Queue:
    """A capture takes the pages as they are, and the next change to one of them works on a copy."""

    def __init__(self, disk: Segments) -> None:
        self.disk = disk
        self.segments: OrderedDict[int, Segment] = OrderedDict()
        self.sparse: list[Segment] = []
        self.upcoming: list[Event] = []  # what was read along with the oldest, last first
        self.pages: OrderedDict[int, dict[str, Event]] = OrderedDict({0: {}})
        self.captured: set[int] = set()
        self.last = 0
        self.head: Event | None = None  # the oldest, once it has been looked up
        self.count = self.slots = self.memory_bytes = 0

    def own(self, number: int) -> dict[str, Event]:
        if number in self.captured:
            self.captured.remove(number)
            self.pages[number] = self.pages[number].copy()
        return self.pages[number]

    def push(self, event: Event) -> None:
        page = self.own(self.last)
        page[event.id] = event
        event.place = self.last
        self.count += 1
        self.slots += slots_of(event)
        self.memory_bytes += size_of(event) + OBJECT_BYTES
        if len(page) >= PAGE_SIZE:
            self.last += 1
            self.pages[self.last] = {}

    def push_segment(self, segment: Segment) -> None:
        """Its events are older than all in memory."""
        self.segments[segment.number] = segment
        self.count += segment.count
        self.slots += segment.slots
        self.head = None

    def remove(self, event: Event) -> None:
        self.count -= 1
        self.slots -= slots_of(event)
        if self.head is not None and self.head.place == event.place:
            self.head = None
        if event.place < 0:
            self.remove_from_disk(event)
            return
        self.memory_bytes -= size_of(event) + OBJECT_BYTES
        page = self.own(event.place)
        del page[event.id]
        if len(page) == 0 and event.place != self.last:
            del self.pages[event.place]
        elif len(page) in (4, 32) and event.place != self.last:
            self.pages[event.place] = page.copy()  # A dict gives no memory back by itself.

    def remove_from_disk(self, event: Event) -> None:
        segment = self.disk.remove(event)
        if segment.count == 0:
            del self.segments[segment.number]
            self.upcoming = []
        elif segment.count == segment.written // SPARSE:
            self.sparse.append(segment)

    def compact(self) -> None:
        """The first segment is spared, as it is about to expire."""
        for segment in self.sparse:
            if segment.count > 0 and segment is not self.first_segment():
                self.disk.rewrite(segment, None)
        self.sparse = []

    def first_segment(self) -> Segment:
        return self.segments[next(iter(self.segments))]

    def replace(self, old: Event, event: Event) -> None:
        if old.place < 0:
            self.disk.rewrite(self.disk.segment_of(old), event)
        else:
            event.place = old.place
            self.own(old.place)[old.id] = event
        self.head, self.upcoming = None, []

    def oldest(self) -> Event | None:
        if self.head is not None or self.count == 0:
            return self.head
        if self.segments:
            segment = self.first_segment()
            while self.head is None:
                if not self.upcoming:
                    self.upcoming = segment.first_events()[::-1]
                event = self.upcoming[len(self.upcoming) - 1]
                if segment.has(event):
                    self.head = event
                else:
                    self.upcoming.pop()
        else:
            page = self.pages[next(iter(self.pages))]
            for event in page.values():
                self.head = event
                break
        return self.head

    def in_memory(self) -> Iterator[Event]:
        return events_in(list(self.pages.values()))

    def capture(self) -> QueueState:
        self.captured = set(self.pages)
        segments = [segment.state() for segment in self.segments.values()]
        return QueueState(segments, list(self.pages.values()))
