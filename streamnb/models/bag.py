"""Reads a record as a bag of tokens, from counts, lists of tokens or raw text."""

from __future__ import annotations

from typing import Any

import cython
import numpy as np

from ..errors import BadInput, show
from ..stats.arrays import floats, grown, integers
from ..stats.vocabulary import Vocabulary
from ..text import MAX_CHARACTERS, Tokens
from .row import Row

if not cython.compiled:
    from ..stats.hashing import key_of, span_key
    from .row import as_dict


class BagReader:
    """Works out every key before it looks one up, so that the waits for memory overlap."""

    def __init__(self) -> None:
        self.tokens = Tokens()
        self.keys = integers(32, dtype=np.ulonglong)
        self.values = floats(32)
        self.names: list[Any] = []

    def read(self, x: Any, vocabulary: Vocabulary, row: Row) -> None:
        row.clear()
        self.names = []
        if isinstance(x, (str, list, tuple)):
            self.read_value("the record", x, vocabulary, row)
        else:
            for name, value in as_dict(x).items():
                if type(value) is int or type(value) is float:
                    self.note(name, row.number(name, value))
                else:
                    self.read_value(name, value, vocabulary, row)
        for i in range(len(self.names)):
            slot = vocabulary.find(self.keys[i])
            if slot >= 0:
                row.push(slot, self.values[i])
            else:
                row.unknown.append((self.names[i], self.values[i]))
        row.sort(vocabulary.count)

    def read_value(self, name: Any, value: Any, vocabulary: Vocabulary, row: Row) -> None:
        if isinstance(value, str):
            self.read_text(name, str.__str__(value), vocabulary, row)
        elif isinstance(value, (list, tuple)):
            for token in value:
                if token is not None and token == token:
                    self.note(token, 1.0)
        else:
            self.note(name, row.number(name, value))

    def read_text(self, name: Any, text: str, vocabulary: Vocabulary, row: Row) -> None:
        if len(text) > MAX_CHARACTERS:
            raise BadInput(
                f"{show(name)} is a text of {len(text):,} characters, {show(text)}: "
                f"cut it to {MAX_CHARACTERS:,} or fewer"
            )
        tokens = self.tokens
        tokens.split(text)
        for i in range(tokens.count):
            slot = vocabulary.find(span_key(tokens.text, tokens.starts[i], tokens.stops[i], 0))
            if slot >= 0:
                row.push(slot, 1.0)
            else:
                row.unknown.append((tokens.word(i), 1.0))

    def note(self, name: Any, value: float) -> None:
        if value == value:
            i = len(self.names)
            if i == len(self.keys):
                self.keys = grown(self.keys, 2 * i)
                self.values = grown(self.values, 2 * i)
            self.keys[i] = key_of(name, 0)
            self.values[i] = value
            self.names.append(name)
