"""Which of a record's fields are entities, and which are numbers to keep their history of."""

from __future__ import annotations

from typing import Any
from unicodedata import normalize

import cython
import numpy as np

from ....errors import BadInput
from ....stats.arrays import State, integers
from ....stats.keys import sort_key
from ...fields import Fields
from ...row import Row
from ..parsed import given_kind
from ..record import Record
from .recognition import ValueSample

if not cython.compiled:
    from math import fabs, nan

    from ....stats.hashing import EXACT, is_whole, key_of, mixed, whole_key
    from ..parsed import is_decimal
    from ..record import DATE, EPOCH, is_name

# Each costs time in every record. Fields that are given as entities are not limited.
MOST_WATCHED, MOST_ENTITIES, MOST_NUMBERS = 128, 4, 8
LONGEST_ID = 128


class Roles:
    """The first fields to come are `watched`, each with a sample until it proves to be an entity.

    `entities` and `numbers` list watched fields, and only ever grow. After `locate`, `positions`
    says where the record has each watched field, or -1.
    """

    def __init__(self, given_kinds: dict[Any, str]) -> None:
        self.given_kinds = given_kinds
        self.watched = Fields()
        self.finder = Row(True)
        self.samples: list[Any] = []
        self.entities: list[int] = []
        self.numbers: list[int] = []
        self.room = MOST_WATCHED + len(given_kinds)
        self.positions = integers(self.room)
        self.seeds = integers(self.room, dtype=np.ulonglong)
        self.is_free = integers(self.room, dtype=np.uint8)
        self.is_entity = integers(self.room, dtype=np.uint8)
        self.has_unwatched = False
        for name in sorted(given_kinds, key=sort_key):
            if given_kinds[name] == "entity":
                self.watch(name)

    def watch(self, name: Any) -> int:
        w = self.watched.count
        self.watched.append([name])
        kind = given_kind(name, self.given_kinds)
        self.seeds[w] = mixed(key_of(name, 0), 1)
        self.is_free[w] = kind is None or kind in ("count", "gaussian")
        self.samples.append(ValueSample() if kind is None else None)
        if kind == "entity":
            self.make_entity(w)
        return w

    def locate(self, record: Record) -> None:
        for w in range(self.watched.count):
            self.positions[w] = -1
        self.has_unwatched = False
        for position in range(record.given):
            if record.values[position] is not None:
                w = self.finder.field_at(position, record.names[position], self.watched)
                if w >= 0:
                    self.positions[w] = position
                else:
                    self.has_unwatched = True

    def position_of_entity(self, e: int) -> int:
        w: int = cython.cast(cython.Py_ssize_t, self.entities[e])
        return self.positions[w]

    def key(self, record: Record, w: int) -> int:
        """Of the field's value, or 0. A whole number is the same entity as its digits."""
        position = self.positions[w]
        if position < 0:
            return 0
        value, number = record.values[position], self.number(record, w)
        if is_whole(number) and fabs(number) < EXACT:  # Longer digits may round to it.
            key = whole_key(cython.cast(cython.longlong, number), self.seeds[w])
        elif type(value) is int or (type(value) is str and is_long_integer(value)):
            key = key_of(int(value), self.seeds[w])
        elif type(value) is str and number != number:
            text = value.strip()
            if not 0 < len(text) <= LONGEST_ID:
                return 0
            key = key_of(text if text.isascii() else normalize("NFC", text), self.seeds[w])
        else:
            return 0
        return mixed(mixed(key, 1), 2)

    def number(self, record: Record, w: int) -> float:
        position = self.positions[w]
        number = record.number_at(position) if position >= 0 else nan
        if number != number and position >= 0 and type(record.values[position]) is str:
            text = record.values[position].strip()
            number = float(text) if is_decimal(text) else nan
        return number if fabs(number) <= 1e100 else nan

    def amount(self, record: Record, n: int) -> float:
        """The record's value of `numbers[n]`. One that has since proved an entity has none."""
        w = cython.cast(cython.Py_ssize_t, self.numbers[n])
        return nan if self.is_entity[w] else self.number(record, w)

    def observe(self, record: Record) -> bool:
        """Watch the located record's fields. True if one has taken a new role."""
        before = len(self.entities) + len(self.numbers)
        if self.has_unwatched and self.watched.count < self.room:
            self.admit(record)
        for w in range(self.watched.count):
            sample = cython.cast(ValueSample, self.samples[w])
            if sample is None or self.positions[w] < 0:
                continue
            if sample.resting > 0:
                sample.resting -= 1
            elif len(self.entities) < MOST_ENTITIES:
                self.try_value(record, w, sample)
        if self.entities and len(self.numbers) < MOST_NUMBERS:
            self.find_numbers(record)
        return len(self.entities) + len(self.numbers) > before

    def admit(self, record: Record) -> None:
        names = [
            record.names[position]
            for position in range(record.given)
            if record.values[position] is not None and is_name(record.names[position])
        ]
        for name in sorted(names, key=sort_key):
            if self.watched.find(name) < 0 and self.watched.count < self.room:
                self.watch(name)
        self.locate(record)

    def try_value(self, record: Record, w: int, sample: ValueSample) -> None:
        key, number = self.key(record, w), self.number(record, w)
        position = self.positions[w]
        if key == 0 or record.marks[position] == DATE:
            if key != 0 or number == number or type(record.values[position]) is bool:
                sample.rest()
        elif not is_sentence(record.values[position]) and sample.see(
            key, number, self.watched.names[w]
        ):
            self.make_entity(w)

    def make_entity(self, w: int) -> None:
        self.entities.append(w)
        self.samples[w], self.is_free[w], self.is_entity[w] = None, False, True

    def find_numbers(self, record: Record) -> None:
        for w in range(self.watched.count):
            if self.is_free[w] and len(self.numbers) < MOST_NUMBERS:
                number = self.number(record, w)
                if number == number and record.marks[self.positions[w]] != EPOCH:
                    self.numbers.append(w)
                    self.is_free[w] = False

    def merge(self, other: Roles) -> list[int]:
        """Take on the other's entities and numbers. Returns where its numbers are here, or -1."""
        places = []
        for theirs in other.entities + other.numbers:
            name = other.watched.names[theirs]
            w = self.watched.find(name)
            if w < 0 and self.watched.count < self.room:
                w = self.watch(name)
            if theirs in other.entities and w >= 0 and w not in self.entities:
                self.make_entity(w)
            if theirs in other.numbers and w >= 0 and self.is_free[w]:
                self.numbers += [w][: MOST_NUMBERS - len(self.numbers)]
                self.is_free[w] = False
            places.append(self.numbers.index(w) if w in self.numbers else -1)
        return places[len(other.entities) :]

    def state(self) -> State:
        return {
            "watched": list(self.watched.names),
            "samples": [sample and sample.state() for sample in self.samples],
            "entities": list(self.entities),
            "numbers": list(self.numbers),
        }

    def restore(self, state: State) -> None:
        for name in state["watched"][self.watched.count :]:
            self.watch(name)
        self.entities, self.numbers = list(state["entities"]), list(state["numbers"])
        taken = self.entities + self.numbers
        if not set(map(type, taken)) <= {int} or not set(taken) <= set(range(self.watched.count)):
            raise BadInput("the stored entity fields are out of range")
        np.asarray(self.is_free)[taken] = False
        np.asarray(self.is_entity)[self.entities] = True
        for w in range(self.watched.count):
            self.samples[w] = None if state["samples"][w] is None else ValueSample()
            if self.samples[w] is not None:
                self.samples[w].restore(state["samples"][w])


def is_long_integer(text: str) -> bool:
    return len(text) > 15 and is_decimal(text.strip()) and "." not in text


def is_sentence(value: Any) -> bool:
    """Stock phrases come back too. A field of names is found by its shorter ones."""
    return type(value) is str and value.strip().count(" ") > 1
