"""What is remembered of each entity, in a fixed budget: the least recently seen gives way."""

from __future__ import annotations

from typing import Any

import cython
import numpy as np

from ....errors import BadInput
from ....stats.arrays import State, drop_column, fill, floats, integers, stored, used, view
from ....stats.vocabulary import Vocabulary
from ..tuning import FEW_CLASSES, LABELS_HELD

if not cython.compiled:
    OLDER, NEWER, EVENTS = range(3)
    TIME, USUAL_GAP, RECENT_GAP, PACE = range(4)
    WEIGHT, MEAN, M2, RECENT, MOMENTS = range(5)
    CLASS_BITS, CLASS_MASK, SERIAL_MASK = 10, 2**10 - 1, 2**21 - 1

# Rows that were never written take no memory, so a table grows in a few large steps.
GROWTH = 16


class Entities:
    """Each has a slot. `links` holds its neighbours by recency, and counts its events.

    Its row of `cells` holds its pace, then the moments of each number. Its row of `labels` holds
    those of its latest labelled events, newest first: each an event's serial and a class plus one.
    `totals` counts all its labels of the first few classes.
    """

    def __init__(self, budget: int) -> None:
        self.budget = budget
        self.keys = Vocabulary()
        self.oldest = self.newest = -1
        self.dropped = self.numbers = 0
        self.links = integers(1, 3)
        self.totals = integers(1, FEW_CLASSES)
        self.cells = floats(1, PACE)
        self.labels = integers(1, LABELS_HELD)

    def reserve(self, rows: int, numbers: int) -> None:
        self.numbers = numbers
        self.links = resized(self.links, self.keys.count, rows, 3)
        self.totals = resized(self.totals, self.keys.count, rows, FEW_CLASSES)
        self.labels = resized(self.labels, self.keys.count, rows, LABELS_HELD)
        self.cells = resized(self.cells, self.keys.count, rows, PACE + MOMENTS * numbers)

    def visit(self, key: int) -> int:
        """The key's slot, which is now the most recently seen."""
        slot = self.keys.find(key)
        if slot >= 0:
            self.unlink(slot)
        elif self.keys.count < self.budget:
            if self.keys.count == len(self.links):
                self.reserve(min(GROWTH * self.keys.count, self.budget), self.numbers)
            slot = self.keys.open(key, b"")
        else:
            slot = self.oldest
            self.unlink(slot)
            self.keys.replace(slot, key, b"")
            self.clear(slot)
            self.dropped += 1
        self.links[slot, OLDER] = self.newest
        self.links[slot, NEWER] = -1
        if self.newest >= 0:
            self.links[self.newest, NEWER] = slot
        else:
            self.oldest = slot
        self.newest = slot
        return slot

    def unlink(self, slot: int) -> None:
        older, newer = self.links[slot, OLDER], self.links[slot, NEWER]
        if older >= 0:
            self.links[older, NEWER] = newer
        else:
            self.oldest = newer
        if newer >= 0:
            self.links[newer, OLDER] = older
        else:
            self.newest = older

    def clear(self, slot: int) -> None:
        self.links[slot, EVENTS] = 0
        for c in range(FEW_CLASSES):
            self.totals[slot, c] = 0
        for column in range(PACE + MOMENTS * self.numbers):
            self.cells[slot, column] = 0.0
        for place in range(LABELS_HELD):
            self.labels[slot, place] = 0

    def count_event(self, slot: int) -> int:
        """Returns its serial. The count goes round, but never back to that of a new entity."""
        events = self.links[slot, EVENTS] + 1
        self.links[slot, EVENTS] = events if events <= 2 * SERIAL_MASK + 1 else SERIAL_MASK + 1
        return events & SERIAL_MASK

    def add_label(self, slot: int, serial: int, c: int) -> None:
        """In the order of the events, whenever their labels come."""
        self.count_label(slot, c, 1)
        entry = (serial << CLASS_BITS) | (c + 1)
        for place in range(LABELS_HELD):
            held = self.labels[slot, place]
            if held == 0 or self.age(slot, held) > self.age(slot, entry):
                self.labels[slot, place] = entry
                entry = held
                if entry == 0:
                    break

    def count_label(self, slot: int, c: int, change: int) -> None:
        if c < FEW_CLASSES:
            self.totals[slot, c] = min(max(self.totals[slot, c] + change, 0), SERIAL_MASK)

    def age(self, slot: int, entry: int) -> int:
        return (self.links[slot, EVENTS] - (entry >> CLASS_BITS)) & SERIAL_MASK

    def remove_label(self, slot: int, serial: int, c: int) -> None:
        """The label `c` of the event with this serial or, where that is -1, the newest such."""
        self.count_label(slot, c, -1)
        for place in range(LABELS_HELD):
            held = self.labels[slot, place]
            if class_of(held) == c and (serial < 0 or held >> CLASS_BITS == serial):
                for later in range(place, LABELS_HELD - 1):
                    self.labels[slot, later] = self.labels[slot, later + 1]
                self.labels[slot, LABELS_HELD - 1] = 0
                break

    def drop_class(self, c: int) -> None:
        if c < FEW_CLASSES:
            drop_column(used(self.totals, self.keys.count).data, c)
        labels = used(self.labels, self.keys.count)
        labels[labels & CLASS_MASK == c + 1] = 0
        labels[labels & CLASS_MASK > c + 1] -= 1
        labels[...] = np.take_along_axis(labels, np.argsort(labels == 0, 1, "stable"), 1)

    def by_recency(self) -> Any:
        order, slot = integers(self.keys.count + 1), self.oldest
        for i in range(self.keys.count):
            order[i] = slot
            slot = self.links[slot, NEWER]
        return used(order, self.keys.count)

    def state(self) -> State:
        """From the least recently seen, so that the slots leave no trace."""
        order = self.by_recency()
        return {
            "keys": np.asarray(self.keys.keys)[order].astype(np.uint64),
            "events": np.asarray(self.links)[order, EVENTS],
            "totals": np.asarray(self.totals)[order],
            "cells": np.asarray(self.cells)[order],
            "labels": np.asarray(self.labels)[order],
            "dropped": np.array([self.dropped], np.int64),
        }

    def restore(self, state: State, classes: int) -> None:
        """Fill a table that is empty, and has room for its numbers."""
        count, width = len(state["keys"]), PACE + MOMENTS * self.numbers
        keys = stored(state, "keys", np.uint64, (count,), 1).tolist()
        labels = stored(state, "labels", np.int32, (count, state["labels"].shape[1]))
        cells = stored(state, "cells", np.float64, (count, width), -1e250, 1e250)
        for key in keys:
            self.visit(key)
        moments = cells[:, PACE:].reshape(count, self.numbers, MOMENTS)
        is_whole = self.keys.count == count and np.all(labels & CLASS_MASK <= classes)
        if not is_whole or np.any(moments[:, :, [WEIGHT, M2]] < 0):
            raise BadInput("the stored entities are out of range")
        used(self.links, count)[:, EVENTS] = stored(state, "events", np.int32, (count,), 0, 2**23)
        fill(self.totals, stored(state, "totals", np.int32, (count, FEW_CLASSES), 0, SERIAL_MASK))
        fill(self.cells, cells)
        fill(self.labels, labels[:, :LABELS_HELD])
        self.dropped = stored(state, "dropped", np.int64, (1,), 0, 2**60).item()

    def merge(self, other: Entities, numbers: list[int], classes: list[int]) -> None:
        """Where both have an entity, its moments are joined, and the rest is the busier one's.

        `numbers` and `classes` say where the other's are here.
        """
        order = other.by_recency().data
        for i in range(other.keys.count):
            theirs = order[i]
            slot = self.visit(other.keys.keys[theirs])
            if other.links[theirs, EVENTS] > self.links[slot, EVENTS]:
                self.links[slot, EVENTS] = other.links[theirs, EVENTS]
                for column in range(PACE):
                    self.cells[slot, column] = other.cells[theirs, column]
                for place in range(LABELS_HELD):
                    held = other.labels[theirs, place]
                    c = classes[class_of(held)] if class_of(held) >= 0 else -1
                    self.labels[slot, place] = held - class_of(held) + c
            for c in range(min(len(classes), FEW_CLASSES)):
                self.count_label(slot, classes[c], other.totals[theirs, c])
            for n in range(len(numbers)):
                if numbers[n] >= 0:
                    there = PACE + MOMENTS * n
                    weight = other.cells[theirs, there + WEIGHT]
                    mean, m2 = other.cells[theirs, there + MEAN], other.cells[theirs, there + M2]
                    self.absorb(slot, numbers[n], weight, mean, m2)
        self.dropped += other.dropped

    def absorb(self, slot: int, n: int, weight: float, mean: float, m2: float) -> None:
        """Add values to the moments of number `n`. A weight of -1 takes one out."""
        here = PACE + MOMENTS * n
        before = self.cells[slot, here + WEIGHT]
        after = max(before + weight, 0.0)
        share = weight / after if after > 0 else 0.0
        delta = mean - self.cells[slot, here + MEAN]
        m2 += self.cells[slot, here + M2] + before * share * delta * delta
        self.cells[slot, here + WEIGHT] = after
        self.cells[slot, here + MEAN] += delta * share
        self.cells[slot, here + M2] = max(m2, 0.0) if after > 1 else 0.0


def class_of(entry: int) -> int:
    return (entry & CLASS_MASK) - 1


def resized(old: memoryview[Any], held: int, rows: int, columns: int) -> memoryview[Any]:
    array = np.asarray(old)
    if rows <= len(array) and columns == array.shape[1]:
        return old
    larger = np.zeros((max(rows, len(array)), columns), array.dtype)
    fill(larger.data, array[:held])
    return view(larger)
