"""A record's fields, collected from a dict or a table's row, and parsed once."""

from __future__ import annotations

from typing import Any

import cython
import numpy as np

from ...errors import BadInput
from ...flatten import flatten
from ...stats.arrays import floats, grown, integers
from ..batch.table import Table
from ..fields import Fields
from ..row import Row
from .parsed import Parsed

if not cython.compiled:
    from math import nan

    from ...stats.hashing import fits_float, key_of
    from ..row import as_dict

    UNMARKED, EPOCH, DATE, NO_CATEGORY = range(4)

MAX_NAME_CHARACTERS = 1000
NOTHING_RESERVED: frozenset[Any] = frozenset()
IN_AMOUNTS = object()


class Record(Parsed):
    """What the views read, in the order of the model's fields. Unknown names wait in `unknown`.

    `present` lists the fields that have a value. They are parsed from `names`, `slots` and
    `values`, which hold fields by position: the `given` ones, then those that the model derives.
    A table's numbers stay in `amounts`, and never become objects. `marks` says which are dates,
    whose `seconds` are read in place of their text.
    """

    def __init__(self, fields: Fields) -> None:
        Parsed.__init__(self)
        self.fields = fields
        self.present = Row(True)
        self.names: list[Any] = []
        self.values: list[Any] = []
        self.slots = integers(8)
        self.amounts = floats(8)
        self.seconds = floats(8)
        self.marks = integers(8, dtype=np.uint8)
        self.unknown: list[Any] = []
        self.given = self.given_unknown = self.size = self.unread = 0
        self.is_parsed = False

    def read(self, x: Any) -> None:
        """`is_parsed` stays true if these are the very values that were parsed last."""
        self.unread = 0
        record = as_dict(x)
        if not self.collect(record, False):
            self.collect(self.flattened(record), True)
        self.drop_bad_names()

    def read_row(self, table: Table, i: int) -> None:
        self.unread = 0
        names = cython.cast(list, table.names)
        self.start(table.width)
        for column in range(table.width):
            if table.objects[column] is None:
                self.amounts[column] = table.dense[i, column]
                value = IN_AMOUNTS if self.amounts[column] == self.amounts[column] else None
            else:
                value = table.cell(i, column)
                if not is_plain(value):
                    return self.read(table.record(i))
            self.put(column, names[column], value)
        return self.drop_bad_names()

    def collect(self, record: dict[Any, Any], is_flat: bool) -> bool:
        """False at the first value that must be flattened or converted."""
        same = self.is_parsed and len(record) == self.given
        same &= len(self.unknown) == self.given_unknown
        self.start(len(record))
        position = 0
        for name, value in record.items():
            if not is_plain(value):
                if not is_flat:
                    return False
                same = False
            same &= self.put(position, name, value)
            position += 1  # noqa: SIM113
        self.is_parsed = same
        return True

    def start(self, given: int) -> None:
        self.given, self.is_parsed = given, False
        if self.unknown:
            self.unknown = []
        if given > len(self.values):
            self.grow(given)

    def grow(self, size: int) -> None:
        self.names += [None] * (size - len(self.values))
        self.values += [None] * (size - len(self.values))
        self.slots = grown(self.slots, size)
        self.amounts = grown(self.amounts, size)
        self.seconds = grown(self.seconds, size)
        self.marks = grown(self.marks, size)

    def put(self, position: int, name: Any, value: Any) -> bool:
        """True if the last record had this very value in this place."""
        f = self.present.field_at(position, name, self.fields)
        if f < 0 and value is not None and value == value:
            self.unknown.append(name)
        is_same = self.values[position] is value and self.names[position] is name
        if is_same and self.slots[position] == f:
            return True
        self.names[position] = name
        self.values[position] = value
        self.slots[position] = f
        return False

    def drop_bad_names(self) -> None:
        if self.unknown:
            count = len(self.unknown)
            self.unknown = [name for name in self.unknown if is_name(name)]
            self.unread += count - len(self.unknown)
        self.given_unknown = len(self.unknown)

    def drop_derived(self) -> None:
        self.size = self.given
        if len(self.unknown) > self.given_unknown:
            del self.unknown[self.given_unknown :]
        for position in range(self.given):
            self.marks[position] = UNMARKED

    def add(self, name: Any, value: Any) -> None:
        """A derived field."""
        if self.size == len(self.values):
            self.grow(2 * self.size + 2)
        self.marks[self.size] = UNMARKED
        self.put(self.size, name, value)
        self.size += 1

    def add_number(self, name: Any, number: float) -> None:
        self.add(name, IN_AMOUNTS)
        self.amounts[self.size - 1] = number
        self.marks[self.size - 1] = NO_CATEGORY

    def number_at(self, position: int) -> float:
        """NaN for all but a number."""
        value = self.values[position]
        if type(value) is float:
            return value
        if type(value) is int and fits_float(value):
            return value
        return self.amounts[position] if value is IN_AMOUNTS else nan

    def find_fields(self) -> None:
        """Again, now that the model has given places to unknown ones."""
        self.unknown = []
        for position in range(self.size):
            self.put(position, self.names[position], self.values[position])

    def flattened(self, record: dict[Any, Any]) -> dict[Any, Any]:
        try:
            return flatten(record, NOTHING_RESERVED, True)
        except BadInput:
            flat = {}
            for name, value in record.items():
                try:
                    flat.update(flatten({name: value}, NOTHING_RESERVED, True))
                except BadInput:
                    self.unread += 1
            return flat

    def parse(self) -> None:
        self.present.clear()
        self.clear()
        for position in range(self.size):
            if self.slots[position] >= 0:
                self.present.push(self.slots[position], position)
        self.present.sort(self.fields.count)
        usable = 0
        for i in range(self.present.size):
            f = self.present.slots[i]
            position = cython.cast(cython.Py_ssize_t, self.present.values[i])
            self.terms.has_category[f] = self.marks[position] != NO_CATEGORY
            if self.marks[position] == DATE:
                is_usable = self.take_number(f, self.seconds[position])
            elif self.values[position] is IN_AMOUNTS:
                is_usable = self.take_number(f, self.amounts[position])
            else:
                is_usable = self.take(f, self.values[position])
            if is_usable:
                self.present.slots[usable] = f
                self.present.values[usable] = position
                usable += 1
        self.present.size = usable
        self.is_parsed = True

    def value(self, i: int) -> Any:
        """That of field `present.slots[i]`, as it came: a number, a boolean, a text or tags."""
        return self.value_at(cython.cast(cython.Py_ssize_t, self.present.values[i]))

    def value_at(self, position: int) -> Any:
        value = self.values[position]
        return self.amounts[position] if value is IN_AMOUNTS else value

    def as_given(self) -> dict[Any, Any]:
        given = [position for position in range(self.given) if self.values[position] is not None]
        return {self.names[position]: self.value_at(position) for position in given}


def is_plain(value: Any) -> bool:
    return (
        type(value) is float
        or type(value) is str
        or type(value) is int
        or type(value) is bool
        or value is None
    )


def is_name(name: Any) -> bool:
    if type(name) is str:
        return len(name) <= MAX_NAME_CHARACTERS
    try:
        key_of(name, 0)
    except BadInput:
        return False
    return bool(name == name)
