"""Finds the slots of a record's terms, and looks each key up once."""

from __future__ import annotations

import cython
import numpy as np

from ...stats.arrays import integers
from ...stats.bounded import BoundedCounts
from .terms import Terms
from .tuning import STRANGE_WORDS

if not cython.compiled:
    from ...stats.counts import GROUP
    from .terms import GROUPS, OF_CATEGORIES, OF_TRIPLES

    UNKNOWN, SKIPPED = -1, -2
    CACHED_WORDS, CACHED_TRIPLES = 2048, 16  # A word to a cache line. More words gain nothing.

LARGE_SCRIPTS = 0x2E80  # From here on, as in Korean, no triple is known by chance.
MASK = 0xFFFFFFFFFFFFFFFF


class TermSlots:
    """`slots` has each term's slot, or says that it is unknown, or skipped as a repeat or padding.

    `known` lists the slots alone, and those of the terms from `t` on start at `before[t]`.

    `expansions` has, for a known word, the slots that its triples had last. Each is checked
    against its key when it is used, so nothing has to keep them right.
    """

    def __init__(self, table: BoundedCounts) -> None:
        self.vocabulary, self.counts = table.vocabulary, table.counts
        self.expansions = integers(1, CACHED_TRIPLES)
        self.make_room(32)

    def make_room(self, count: int) -> None:
        self.slots, self.known, self.before = integers(count), integers(count), integers(count + 1)
        self.originals, self.keys = integers(count), integers(count, dtype=np.ulonglong)
        self.met, self.origin = integers(8 * count + 2, dtype=np.longlong), 1

    def look_up(self, terms: Terms) -> None:
        if terms.count > len(self.slots):
            self.make_room(2 * terms.count)
        self.bits = 1
        while 1 << self.bits < 4 * terms.count:  # Little of `met`, so that it stays cached.
            self.bits += 1
        self.find_all_but_triples(terms)
        for run in range(terms.runs):
            if terms.groups[run] % GROUPS == OF_TRIPLES:
                self.find_triples(terms, run)
        self.origin += terms.count
        size = 0
        for t in range(terms.count):
            self.known[size], self.before[t] = self.slots[t], size
            size += self.slots[t] >= 0
        self.before[terms.count] = size
        self.counts.warm(self.known, size)

    @cython.boundscheck(False)
    def original(self, terms: Terms, t: int) -> int:
        """The record's first term with this key. `met` hashes those, counted from `origin`."""
        place = ((terms.keys[t] * self.vocabulary.salt) & MASK) >> (64 - self.bits)
        while self.met[place] >= self.origin:
            if terms.keys[self.met[place] - self.origin] == terms.keys[t]:
                return self.met[place] - self.origin
            place = (place + 1) & ((1 << self.bits) - 1)
        self.met[place] = self.origin + t
        return t

    def find_all_but_triples(self, terms: Terms) -> None:
        """In one call, so that the waits for memory overlap."""
        size = 0
        for run in range(terms.runs):
            kind = terms.groups[run] % GROUPS
            for t in range(terms.firsts[run], 0 if kind == OF_TRIPLES else terms.firsts[run + 1]):
                self.originals[t] = t if kind == OF_CATEGORIES else self.original(terms, t)
                self.keys[size] = terms.keys[t]
                size += self.originals[t] == t
        self.vocabulary.find_all(self.keys, size, self.known)
        size = 0
        for run in range(terms.runs):
            kind = terms.groups[run] % GROUPS
            for t in range(terms.firsts[run], 0 if kind == OF_TRIPLES else terms.firsts[run + 1]):
                if self.originals[t] == t:
                    self.slots[t] = self.checked(self.known[size], terms.groups[run])
                    size += 1
                else:
                    self.slots[t] = SKIPPED

    def checked(self, slot: int, group: int) -> int:
        """A term is unknown again if its field was dropped and came back."""
        is_stale = (slot >= 0) & (self.counts.blocks[max(slot, 0), GROUP] != group)
        return UNKNOWN if is_stale else slot

    def find_triples(self, terms: Terms, run: int) -> None:
        """A word has one for each of its letters."""
        if len(self.expansions) < CACHED_WORDS:
            self.expansions = integers(CACHED_WORDS, CACHED_TRIPLES)
        text: str = terms.sources[run]
        is_padded, stop = self.is_padded(terms, run - 2), terms.firsts[run]
        for word in range(terms.firsts[run - 2], terms.firsts[run - 1]):
            start, slot = stop, self.slots[word]
            stop += terms.stops[word] - terms.starts[word]
            is_padding = (
                is_padded and slot == UNKNOWN and ord(text[terms.starts[word]]) < LARGE_SCRIPTS
            )
            for t in range(start, stop):
                if slot == SKIPPED or is_padding or self.original(terms, t) != t:
                    self.slots[t] = SKIPPED
                else:
                    found = self.find_triple(terms.keys[t], slot, t - start)
                    self.slots[t] = self.checked(found, terms.groups[run])

    def find_triple(self, key: int, word: int, nth: int) -> int:
        if word < 0:
            return self.vocabulary.find(key)
        row, column = word & (CACHED_WORDS - 1), nth & (CACHED_TRIPLES - 1)
        slot = self.expansions[row, column]
        if self.vocabulary.keys[slot] != key:
            slot = self.vocabulary.find(key)
            self.expansions[row, column] = max(slot, 0)
        return slot

    def is_padded(self, terms: Terms, words: int) -> bool:
        """Random letters hold known triples by chance. Where most words are unknown, theirs go."""
        excess = 0
        for t in range(terms.firsts[words], terms.firsts[words + 1]):
            excess += 1 if self.slots[self.originals[t]] == UNKNOWN else -1
        return excess > STRANGE_WORDS
