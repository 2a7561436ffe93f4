"""A record, parsed once into flat arrays of numbers and of keys. Kinds go by value."""

from __future__ import annotations

import unicodedata
from typing import Any

import cython
import numpy as np

from ...errors import BadInput
from ...flatten import flatten
from ...stats.arrays import floats, grown, integers
from ..batch.table import Table
from ..fields import Fields
from ..row import Row
from .markup import visible_text
from .terms import Terms

if not cython.compiled:
    from math import fabs, nan

    from ...stats.hashing import is_whole, key_of, mixed
    from ..row import as_dict
    from .terms import GROUPS, OF_CATEGORIES, OF_TRIPLES

    BY_VALUE, AS_CATEGORY, AS_TEXT, AS_COUNT, AS_GAUSSIAN, IGNORED = range(6)
    UNMARKED, EPOCH, DATE, NO_CATEGORY = range(4)

KINDS = {
    "category": AS_CATEGORY,
    "entity": AS_CATEGORY,
    "text": AS_TEXT,
    "count": AS_COUNT,
    "gaussian": AS_GAUSSIAN,
    "ignored": IGNORED,
}
MAX_NAME_CHARACTERS = 1000
MAX_CATEGORY_CHARACTERS = 64
MAX_TEXT_CHARACTERS = 20_000
NOTHING_RESERVED: frozenset[Any] = frozenset()
IN_AMOUNTS = object()
LEAST_EXACT, MOST_EXACT = -(2**53), 2**53


class Record:
    """What the views read, in the order of the model's fields. Unknown names wait in `unknown`.

    `present` lists the fields that have a value, `numbers` and `counts` those that hold one, and
    `terms` the keys of all categories, tags and text.

    They are parsed from `names`, `slots` and `values`, which hold fields by position: the `given`
    ones, then those that the model derives. A table's numbers stay in `amounts`, and never become
    objects. `marks` says which are dates, whose `seconds` are read in place of their text.
    `textual` marks the fields that have held text: there, a single word is text too.
    `has_codes` says that the whole numbers which may be codes are among the terms.
    """

    def __init__(self, fields: Fields) -> None:
        self.fields = fields
        self.present = Row(True)
        self.numbers = Row(True)
        self.counts = Row(False)
        self.terms = Terms()
        self.kinds = integers(1, dtype=np.uint8)
        self.textual = integers(1, dtype=np.uint8)
        self.is_derived = integers(1, dtype=np.uint8)
        self.names: list[Any] = []
        self.values: list[Any] = []
        self.slots = integers(8)
        self.amounts = floats(8)
        self.seconds = floats(8)
        self.marks = integers(8, dtype=np.uint8)
        self.unknown: list[Any] = []
        self.given = self.given_unknown = self.size = 0
        self.unusable = self.unread = self.cut = 0
        self.is_parsed = self.has_codes = False

    def reserve(self, fields: int) -> None:
        self.kinds = grown(self.kinds, fields)
        self.textual = grown(self.textual, fields)
        self.is_derived = grown(self.is_derived, fields)
        self.terms.reserve(fields)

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
        if type(value) is int and LEAST_EXACT <= value <= MOST_EXACT:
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
        self.numbers.clear()
        self.counts.clear()
        self.terms.clear()
        self.unusable = self.cut = 0
        self.has_codes = False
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

    def fingerprint(self) -> int:
        """The same whenever these values are read, whatever the model has learned since."""
        key = 0
        for i in range(self.numbers.size):
            if not self.is_derived[self.numbers.slots[i]]:
                key = mixed(key, hash(self.numbers.values[i]) & 0xFFFFFFFFFFFF)
        for i in range(self.counts.size):
            key = mixed(key, hash(self.counts.values[i]) & 0xFFFFFFFFFFFF)
        terms = self.terms
        for run in range(terms.runs):
            f, source = terms.groups[run] // GROUPS, terms.sources[run]
            is_code = self.is_derived[f] or (source is None and self.kinds[f] == BY_VALUE)
            if type(source) is list or (
                terms.groups[run] % GROUPS == OF_CATEGORIES and not is_code
            ):
                for t in range(terms.firsts[run], terms.firsts[run + 1]):
                    key = mixed(key, terms.keys[t])
        return key

    def as_given(self) -> dict[Any, Any]:
        given = [position for position in range(self.given) if self.values[position] is not None]
        return {self.names[position]: self.value_at(position) for position in given}

    def note_text(self) -> None:
        """The record is being learned."""
        for run in range(self.terms.runs):
            if self.terms.groups[run] % GROUPS == OF_TRIPLES:
                self.textual[self.terms.groups[run] // GROUPS] = True

    def take(self, f: int, value: Any) -> bool:
        """False for a value that is missing or of no use."""
        if type(value) is float:
            return self.take_number(f, value)
        if type(value) is str:
            return self.take_string(f, value.strip())
        if type(value) is bool and self.kinds[f] != AS_COUNT and self.kinds[f] != AS_GAUSSIAN:
            self.terms.add_category(f, "true" if value else "false")
            return True
        if isinstance(value, int):
            if LEAST_EXACT <= value <= MOST_EXACT:
                return self.take_number(f, value)
            return self.take_long_integer(f, value)
        if type(value) is list and (self.kinds[f] <= AS_TEXT):
            return self.take_list(f, value)
        self.unusable += value is not None
        return False

    def take_number(self, f: int, number: float) -> bool:
        kind = self.kinds[f]
        if number != number:
            return False
        if fabs(number) > 1e100 or (kind == AS_COUNT and number < 0):
            self.unusable += 1
            return False
        if kind == AS_COUNT:
            self.counts.push(f, number)
        elif kind != AS_CATEGORY and kind != AS_TEXT:
            self.numbers.push(f, number)
        elif is_whole(number):
            self.terms.add_whole_number(f, number)
        else:
            self.terms.add_category(f, repr(number))
        return True

    def take_long_integer(self, f: int, value: int) -> bool:
        """Past a float's precision, an integer is most likely an id."""
        if abs(value) > 10**100:
            self.unusable += 1
            return False
        if self.kinds[f] > AS_TEXT:
            return self.take_number(f, float(value))
        self.terms.add_category(f, str(value))
        return True

    def take_string(self, f: int, text: str) -> bool:
        kind = self.kinds[f]
        if kind <= AS_TEXT and kind != AS_CATEGORY and "<" in text:
            text = visible_text(text)
        if not text:
            return False
        if len(text) > MAX_TEXT_CHARACTERS:
            text = text[:MAX_TEXT_CHARACTERS]
            self.cut += 1
        if kind != AS_TEXT and is_decimal(text):
            return self.take_number(f, float(text)) if "." in text else self.take(f, int(text))
        if kind > AS_TEXT:
            self.unusable += 1
            return False
        if kind == AS_CATEGORY or (kind == BY_VALUE and len(text) <= MAX_CATEGORY_CHARACTERS):
            self.terms.add_category(
                f, text if text.isascii() else unicodedata.normalize("NFC", text)
            )
        else:
            self.terms.add_whole_text(f, text)
        if kind == AS_TEXT or (kind == BY_VALUE and (self.textual[f] or is_prose(text))):
            self.terms.add_text(f, text)
        return True

    def take_list(self, f: int, items: list[Any]) -> bool:
        """Short strings are tags. A list that holds longer ones is the lines of a text."""
        if self.kinds[f] == AS_TEXT or max(map(len, items), default=0) > MAX_CATEGORY_CHARACTERS:
            return self.take_string(f, "\n".join(items))
        self.cut += len(items) > MAX_TEXT_CHARACTERS
        self.terms.add_tags(f, items[:MAX_TEXT_CHARACTERS])
        return len(items) > 0


def given_kind(name: Any, kinds: dict[Any, Any]) -> Any:
    """A kind that is given for an object holds for all the fields inside it."""
    while name not in kinds and isinstance(name, str) and "." in name:
        name = name.rpartition(".")[0]
    return kinds.get(name)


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


def is_decimal(text: str) -> bool:
    """Such as -12 or 3.50, as JSON often carries amounts. A code with a leading zero is not."""
    if len(text) > 40:
        return False
    digits = points = 0
    for position in range(len(text)):
        character = text[position]
        if "0" <= character <= "9":
            if digits == 1 and points == 0 and text[position - 1] == "0":
                return False
            digits += 1
        elif character == "." and digits > 0 and points == 0 and position + 1 < len(text):
            points = 1
        elif character != "-" or position > 0:
            return False
    return digits > 0


def is_prose(text: str) -> bool:
    """Several words, a list, an address, or a run of a script that is written without spaces."""
    if len(text) > MAX_CATEGORY_CHARACTERS:
        return True
    unspaced = 0
    for character in text:
        if character in " \t\n@/,;|":
            return True
        unspaced += ord(character) >= 0x0E00
    return unspaced > 3
