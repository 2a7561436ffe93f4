"""Reads a record as a bag of tokens, from counts, lists of tokens or raw text."""

from __future__ import annotations

from typing import Any

import cython
import numpy as np

from ...errors import BadInput, show
from ...stats.arrays import floats, grown, integers
from ...stats.counts import Counts
from ...stats.vocabulary import Vocabulary
from ...text import MAX_CHARACTERS, Tokens
from ..batch.table import Table
from ..row import Row

if not cython.compiled:
    from ...stats.hashing import key_of, span_key
    from ..row import as_dict

WHOLE = "the record"


class BagReader:
    """A record that is predicted and then learned is parsed once: `names` and `values` show that
    the very same objects came again, and the row's `is_current` that it still holds them.
    """

    def __init__(self) -> None:
        self.tokens = Tokens()
        self.names: list[Any] = []
        self.values: list[Any] = []
        self.size = self.last_size = self.count = 0
        self.same = False
        self.keys = integers(32, dtype=np.ulonglong)
        self.amounts = floats(32)
        self.places = integers(32)

    def read(self, x: Any, vocabulary: Vocabulary, counts: Counts, row: Row) -> None:
        self.start(row)
        if type(x) is not dict and isinstance(x, (str, list, tuple)):
            self.note(WHOLE, x)
        else:
            for name, value in as_dict(x).items():
                self.note(name, value)
        self.finish(vocabulary, counts, row)

    def read_row(
        self, table: Table, i: int, vocabulary: Vocabulary, counts: Counts, row: Row
    ) -> None:
        self.start(row)
        for column in range(table.width):
            self.note(table.names[column], table.cell(i, column))
        self.finish(vocabulary, counts, row)

    def start(self, row: Row) -> None:
        self.last_size, self.size = self.size, 0
        self.same, row.is_current = row.is_current, False

    def finish(self, vocabulary: Vocabulary, counts: Counts, row: Row) -> None:
        if not self.same or self.size != self.last_size:
            self.parse(vocabulary, row)
            counts.warm(row.slots, row.size)
            row.sort(vocabulary.count)
        row.is_current = True

    def note(self, name: Any, value: Any) -> None:
        if self.size == len(self.names):
            self.names.append(None)
            self.values.append(None)
        if self.names[self.size] is not name or self.values[self.size] is not value:
            self.same = False
            self.names[self.size] = name
            self.values[self.size] = value
        elif type(value) is not int and type(value) is not float and type(value) is not str:
            self.same = False  # It may have been changed in place.
        self.size += 1

    def parse(self, vocabulary: Vocabulary, row: Row) -> None:
        row.clear()
        self.count = 0
        for place in range(self.size):
            name, value = self.names[place], self.values[place]
            if type(value) is int or type(value) is float:
                self.queue(place, row.number(name, value))
            elif isinstance(value, str):
                self.read_text(name, str.__str__(value), vocabulary, row)
            elif isinstance(value, (list, tuple)):
                read_tokens(value, vocabulary, row)
            elif isinstance(value, np.ndarray) and value.ndim == 1 and value.dtype.kind in "OU":
                read_tokens(value.tolist(), vocabulary, row)  # as pandas reads Parquet's lists
            else:
                self.queue(place, row.number(name, value))
        vocabulary.warm(self.keys, self.count)
        for i in range(self.count):
            slot = vocabulary.find(self.keys[i])
            if slot >= 0:
                row.push(slot, self.amounts[i])
            else:
                row.unknown.append((self.names[self.places[i]], self.amounts[i]))

    def queue(self, place: int, amount: float) -> None:
        if amount == amount:
            if self.count == len(self.keys):
                self.keys = grown(self.keys, 2 * self.count)
                self.amounts = grown(self.amounts, 2 * self.count)
                self.places = grown(self.places, 2 * self.count)
            self.keys[self.count] = key_of(self.names[place], 0)
            self.amounts[self.count] = amount
            self.places[self.count] = place
            self.count += 1

    def read_text(self, name: Any, text: str, vocabulary: Vocabulary, row: Row) -> None:
        if len(text) > MAX_CHARACTERS:
            raise BadInput(
                f"{name if name is WHOLE else show(name)} is a text of {len(text):,} characters, "
                f"{show(text)}: cut it to {MAX_CHARACTERS:,} or fewer"
            )
        tokens = self.tokens
        tokens.split(text)
        for i in range(tokens.count):
            slot = vocabulary.find(span_key(tokens.text, tokens.starts[i], tokens.stops[i], 0))
            if slot >= 0:
                row.push(slot, 1.0)
            else:
                row.unknown.append((tokens.word(i), 1.0))


def read_tokens(tokens: Any, vocabulary: Vocabulary, row: Row) -> None:
    for token in tokens:
        if token is not None and (type(token) is str or token == token):
            slot = vocabulary.find(key_of(token, 0))
            if slot >= 0:
                row.push(slot, 1.0)
            else:
                row.unknown.append((token, 1.0))
