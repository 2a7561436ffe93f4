"""One record, checked and parsed into flat arrays that predicting and learning share."""

from __future__ import annotations

from decimal import Decimal
from numbers import Real
from typing import Any

import cython
import numpy as np

from ..errors import BadInput, show
from ..stats.arrays import floats, grown, integers, view
from ..stats.keys import is_missing
from .fields import Fields

if not cython.compiled:
    from math import nan

# Squares of this, times any total weight, still fit a float.
LARGEST = 1e100
NO_NAME = object()
OTHER_NUMBERS = (np.floating, np.integer, np.bool_, Decimal, Real)


class Row:
    """A slot is the model's number for a field or token. Names it lacks wait in `unknown`."""

    def __init__(self, signed: bool) -> None:
        self.lowest = -LARGEST if signed else 0.0
        self.size = self.room = self.spread_room = 0
        self.is_current = False
        self.slots = integers(1)
        self.values = floats(1)
        self.spread = floats(1)
        self.spare_slots = integers(1)
        self.spare_values = floats(1)
        self.starts = integers(129)
        self.unknown: list[tuple[Any, float]] = []
        self.recent_names: list[Any] = []
        self.recent_slots = integers(1)

    def clear(self) -> None:
        self.size = 0
        self.is_current = False
        if self.unknown:
            self.unknown = []

    def read_numbers(self, x: Any, fields: Fields) -> None:
        """Sorted. Each value goes straight to its field's place, since most rows have them all."""
        self.clear()
        record = as_dict(x)
        while self.room < fields.count:
            self.grow()
        position = size = 0
        for name, value in record.items():
            slot, number = self.field_at(position, name, fields), self.number(name, value)
            position += 1  # noqa: SIM113
            if number == number and slot >= 0:
                self.values[slot] = number
                self.slots[size] = slot
                size += 1
            elif number == number:
                self.unknown.append((name, number))
        self.size = size
        self.close_gaps(fields.count)

    @cython.boundscheck(False)
    def close_gaps(self, slot_count: int) -> None:
        """Line the values up with their slots, in order."""
        if self.size == slot_count:
            for i in range(slot_count):
                self.slots[i] = i
        else:
            for i in range(self.size):
                self.spare_values[i] = self.values[self.slots[i]]
            for i in range(self.size):
                self.values[i] = self.spare_values[i]
            self.sort(slot_count)

    @cython.boundscheck(False)
    def field_at(self, position: int, name: Any, fields: Fields) -> int:
        """A field's index, with no lookup if the last record had this key in this position."""
        if position < len(self.recent_names) and self.recent_names[position] is name:
            return self.recent_slots[position]
        return self.look_up(position, name, fields)

    def look_up(self, position: int, name: Any, fields: Fields) -> int:
        """A parser makes each record's keys anew, and comparing them is quicker than hashing."""
        recent = self.recent_names[position] if position < len(self.recent_names) else None
        if type(name) is str and type(recent) is str and name == recent:
            self.recent_names[position] = name
            return self.recent_slots[position]
        slot = fields.find(name)
        if slot >= 0 and position < fields.count:
            if position >= len(self.recent_names):
                self.recent_names += [NO_NAME] * (position + 1 - len(self.recent_names))
                self.recent_slots = grown(self.recent_slots, position + 1)
            self.recent_names[position] = name
            self.recent_slots[position] = slot
        return slot

    def forget(self, slot: int) -> None:
        """The slot now stands for another name."""
        for position in range(len(self.recent_names)):
            if self.recent_slots[position] == slot:
                self.recent_names[position] = NO_NAME

    def number(self, name: Any, value: Any) -> float:
        """The value as a float, NaN if it is missing."""
        number = (
            cython.cast(cython.double, value) if type(value) is float else converted(name, value)
        )
        if number > LARGEST or number < self.lowest:
            raise out_of_range(name, value, self.lowest)
        return number

    def push(self, slot: int, value: float) -> None:
        if self.size == self.room:
            self.grow()
        self.slots[self.size] = slot
        self.values[self.size] = value
        self.size += 1

    def grow(self) -> None:
        self.room = 2 * self.room + 16
        self.slots = grown(self.slots, self.room)
        self.values = grown(self.values, self.room)
        self.spare_slots = integers(self.room)
        self.spare_values = floats(self.room)

    @cython.boundscheck(False)
    def sort(self, slot_count: int) -> None:
        """Order by slot and add up repeats, so that sums ignore the order of a record's keys."""
        is_unsorted = False
        for i in range(1, self.size):  # To the end, so that it vectorises.
            is_unsorted |= self.slots[i - 1] >= self.slots[i]
        if is_unsorted and slot_count <= 8 * self.size:
            self.sweep(slot_count)
        elif is_unsorted:
            if self.size <= 40:
                self.insertion_sort()
            else:
                self.radix_sort(slot_count)
            self.add_up_repeats()

    def sweep(self, slot_count: int) -> None:
        """For a row that has most slots. `spread` is all NaN before and after."""
        if slot_count > self.spread_room:
            self.spread_room = 2 * slot_count
            self.spread = view(np.full(self.spread_room, np.nan))
        for i in range(self.size):
            held = self.spread[self.slots[i]]
            self.spread[self.slots[i]] = self.values[i] + (held if held == held else 0.0)
        kept = 0
        for slot in range(slot_count):
            held = self.spread[slot]
            if held == held:
                self.spread[slot] = nan
                self.slots[kept] = slot
                self.values[kept] = held
                kept += 1
        self.size = kept

    @cython.boundscheck(False)
    def insertion_sort(self) -> None:
        for i in range(1, self.size):
            slot, value = self.slots[i], self.values[i]
            j = i
            while j > 0 and self.slots[j - 1] > slot:
                self.slots[j] = self.slots[j - 1]
                self.values[j] = self.values[j - 1]
                j -= 1
            self.slots[j] = slot
            self.values[j] = value

    @cython.boundscheck(False)
    def radix_sort(self, slot_count: int) -> None:
        shift = 0
        while (slot_count - 1) >> shift:
            for digit in range(129):
                self.starts[digit] = 0
            for i in range(self.size):
                self.spare_slots[i] = self.slots[i]
                self.spare_values[i] = self.values[i]
                self.starts[((self.slots[i] >> shift) & 127) + 1] += 1
            for digit in range(127):
                self.starts[digit + 1] += self.starts[digit]
            for i in range(self.size):
                digit = (self.spare_slots[i] >> shift) & 127
                self.slots[self.starts[digit]] = self.spare_slots[i]
                self.values[self.starts[digit]] = self.spare_values[i]
                self.starts[digit] += 1
            shift += 7

    @cython.boundscheck(False)
    def add_up_repeats(self) -> None:
        kept = 0
        for i in range(self.size):
            if kept > 0 and self.slots[kept - 1] == self.slots[i]:
                self.values[kept - 1] += self.values[i]
            else:
                self.slots[kept] = self.slots[i]
                self.values[kept] = self.values[i]
                kept += 1
        self.size = kept


def as_dict(x: Any) -> dict[Any, Any]:
    """Any mapping, such as a Counter or a pandas row, as a plain dict."""
    if type(x) is dict:
        return x
    if not hasattr(x, "items"):
        raise BadInput(f"the record is {show(x)}: give a dict of field names and values")
    return dict(x) if isinstance(x, dict) else dict(x.items())


def converted(name: Any, value: Any) -> float:
    if isinstance(value, (int, float)) or isinstance(value, OTHER_NUMBERS):  # noqa: SIM101
        try:
            return float(value)
        except OverflowError:
            return 2 * LARGEST
    if is_missing(value):
        return nan
    raise BadInput(
        f"field {show(name)} is {show(value)}, which is not a number: convert it, "
        "leave the field out, or use the NaiveBayes model, which takes any value"
    )


def out_of_range(name: Any, value: Any, lowest: float) -> BadInput:
    return BadInput(
        f"field {show(name)} is {show(value)}: give a number from {lowest:g} to {LARGEST:g}, "
        "or leave the field out"
    )
