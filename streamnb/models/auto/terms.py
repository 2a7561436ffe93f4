"""The keys of all that is counted in one record: categories, tags, words, pairs and triples."""

from __future__ import annotations

from typing import Any

import cython
import numpy as np

from ...stats.arrays import grown, integers
from ...text import Tokens

if not cython.compiled:
    from ...stats.hashing import key_of, mixed, span_key, whole_key

    OF_CATEGORIES, OF_WORDS, OF_PAIRS, OF_TRIPLES, GROUPS = range(5)

TWO_CHARACTERS = (1 << 42) - 1


class Terms:
    """Keys come in runs, each of one group of counts: group `GROUPS * f + kind` for field `f`.

    A run's source is a category, a list of tags or a text. In a text, `starts` and `stops` mark
    the words that a key came from.
    """

    def __init__(self) -> None:
        self.tokens = Tokens(whole_runs=True)
        self.seeds = integers(GROUPS, dtype=np.ulonglong)
        self.has_category = integers(1, dtype=np.uint8)
        self.count = self.runs = 0
        self.keys = integers(64, dtype=np.ulonglong)
        self.starts = integers(64)
        self.stops = integers(64)
        self.groups = integers(8)
        self.firsts = integers(9)
        self.sources: list[Any] = [None] * 8

    def reserve(self, fields: int) -> None:
        self.seeds = grown(self.seeds, GROUPS * fields)
        self.has_category = grown(self.has_category, fields)

    def seed(self, f: int, name: Any) -> None:
        """By the field's name, so that models which number it differently can be merged."""
        for kind in range(GROUPS):
            self.seeds[GROUPS * f + kind] = mixed(key_of(name, 0), kind + 1)

    def clear(self) -> None:
        self.count = self.runs = 0

    def open_run(self, group: int, source: Any) -> int:
        """Returns the group's seed."""
        if self.runs == len(self.sources):
            self.sources += [None] * self.runs
            self.groups = grown(self.groups, 2 * self.runs)
            self.firsts = grown(self.firsts, 2 * self.runs + 1)
        self.groups[self.runs] = group
        self.sources[self.runs] = source
        self.runs += 1
        self.firsts[self.runs] = self.count
        return self.seeds[group]

    def push(self, key: int, start: int, stop: int) -> None:
        if self.count == len(self.keys):
            self.grow()
        self.keys[self.count] = key
        self.starts[self.count] = start
        self.stops[self.count] = stop
        self.count += 1
        self.firsts[self.runs] = self.count

    def grow(self) -> None:
        self.keys = grown(self.keys, 2 * self.count)
        self.starts = grown(self.starts, 2 * self.count)
        self.stops = grown(self.stops, 2 * self.count)

    def add_category(self, f: int, value: str) -> None:
        if self.has_category[f]:
            seed = self.open_run(GROUPS * f + OF_CATEGORIES, value)
            self.push(span_key(value, 0, len(value), seed), 0, len(value))

    def add_whole_text(self, f: int, text: str) -> None:
        """A category with no name, by which a text's repeats are known."""
        seed = self.open_run(GROUPS * f + OF_CATEGORIES, "")
        self.push(span_key(text, 0, len(text), seed), 0, 0)

    def add_whole_number(self, f: int, number: float) -> None:
        if self.has_category[f]:
            whole = cython.cast(cython.longlong, number)
            self.push(whole_key(whole, self.open_run(GROUPS * f + OF_CATEGORIES, None)), 0, 0)

    def add_tags(self, f: int, tags: list[str]) -> None:
        seed = self.open_run(GROUPS * f + OF_WORDS, tags)
        for i in range(len(tags)):
            self.push(key_of(tags[i].strip().casefold(), seed), i, i)

    def add_text(self, f: int, raw: str) -> None:
        tokens = self.tokens
        tokens.split(raw)
        text, words = tokens.text, self.count
        seed = self.open_run(GROUPS * f + OF_WORDS, text)
        for i in range(tokens.count):
            start, stop = tokens.starts[i], tokens.stops[i]
            self.push(span_key(text, start, stop, seed), start, stop)
        seed = self.open_run(GROUPS * f + OF_PAIRS, text)
        for i in range(1, tokens.count):
            key = mixed(mixed(seed, self.keys[words + i - 1]), self.keys[words + i])
            self.push(key, tokens.starts[i - 1], tokens.stops[i])
        seed = self.open_run(GROUPS * f + OF_TRIPLES, text)
        for i in range(tokens.count):
            start, stop = tokens.starts[i], tokens.stops[i]
            triple = ord(text[start])  # Three characters of 21 bits. A word's edge is 0.
            for position in range(start + 1, stop + 1):
                triple = (triple & TWO_CHARACTERS) << 21
                if position < stop:
                    triple |= ord(text[position])
                self.push(mixed(seed, triple), start, stop)

    def name(self, run: int, t: int) -> str:
        """The words, tag or category behind a key."""
        source = self.sources[run]
        if source is None:
            whole = (self.keys[t] - whole_key(0, self.seeds[self.groups[run]])) & 0xFFFFFFFFFFFFFFFF
            return str(int(whole) - 2**64 if whole >> 63 else int(whole))
        if type(source) is list:
            return str(source[self.starts[t]])
        text: str = source
        return text[self.starts[t] : self.stops[t]]
