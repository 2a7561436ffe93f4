"""All that the mixes and the trees need of one record, so that training on it can wait."""

from __future__ import annotations

from typing import Any

import cython
import numpy as np

from ...errors import BadInput
from ...stats.arrays import fill, floats, grown, integers, used
from .evidence import Evidence
from .record import Record
from .term_counts import TermCounts
from .term_slots import TermSlots
from .terms import Terms
from .tuning import MOST_PAIRS, SMALL_WHOLE, TREE_FIELDS

if not cython.compiled:
    from math import nan

    from ...stats.hashing import mixed, whole_key
    from .terms import GROUPS, OF_CATEGORIES

LARGEST_NUMBER = 1e100  # An input above it is a category.
CATEGORY_UNIT = 2.0**340  # Past every number, and a power of two, so that codes stay apart.
CODE_MASK = 2**48 - 1
HEADER = 6


class Hashes:
    """A list of 31-bit hashes."""

    def __init__(self) -> None:
        self.values = integers(64)
        self.count = 0

    def add(self, key: int) -> None:
        if self.count == len(self.values):
            self.values = grown(self.values, 2 * self.count)
        self.values[self.count] = short_hash(key)
        self.count += 1

    def add_known(self, terms: Terms, found: TermSlots, start: int, stop: int) -> None:
        if self.count + stop - start > len(self.values):
            self.values = grown(self.values, 2 * (self.count + stop - start))
        count = self.count
        for t in range(start, stop):
            self.values[count] = short_hash(terms.keys[t])
            count += found.slots[t] >= 0
        self.count = count

    def load(self, values: Any) -> None:
        self.count = len(values)
        self.values = grown(self.values, self.count)
        fill(self.values, values)


class Example:
    """`evidence` is what the views said before the record was counted, so it is a fair test.

    `inputs[f]` is field `f` as the trees read it: a number, a category's code, or NaN. The first
    `size` of `given` list those that are not NaN. `tokens` has the known tokens.

    `pairs` has pairs of the `discrete` fields' values, and `paired` the two fields of each.
    """

    def __init__(self) -> None:
        self.evidence = Evidence()
        self.inputs = floats(TREE_FIELDS)
        np.asarray(self.inputs).fill(nan)
        self.given = integers(TREE_FIELDS)
        self.tokens, self.pairs = Hashes(), Hashes()
        self.discrete, self.paired = integers(MOST_PAIRS + 1), integers(MOST_PAIRS, 2)
        self.keys = integers(MOST_PAIRS + 1, dtype=np.ulonglong)
        self.size = self.discrete_count = 0
        self.weight = 1.0

    def clear(self) -> None:
        for i in range(self.size):
            self.inputs[self.given[i]] = nan
        self.size = self.tokens.count = self.pairs.count = self.discrete_count = 0

    def put(self, f: int, value: float) -> None:
        if f < TREE_FIELDS and self.inputs[f] != self.inputs[f]:
            self.inputs[f] = value
            self.given[self.size] = f
            self.size += 1

    def read(self, record: Record, term_counts: TermCounts, once: float) -> None:
        """A category that was seen at most `once` is left out, so that no id reaches the trees."""
        self.clear()
        for i in range(record.numbers.size):
            f, value = record.numbers.slots[i], record.numbers.values[i]
            self.put(f, value)
            if -SMALL_WHOLE < value < SMALL_WHOLE and not record.is_derived[f]:
                whole = cython.cast(cython.longlong, value)
                if whole == value:
                    self.note_discrete(f, whole_key(whole, record.terms.seeds[GROUPS * f]))
        for i in range(record.counts.size):
            self.put(record.counts.slots[i], record.counts.values[i])
        terms, found = record.terms, term_counts.found
        for run in range(terms.runs):
            t = terms.firsts[run]
            if terms.groups[run] % GROUPS != OF_CATEGORIES:
                self.tokens.add_known(terms, found, t, terms.firsts[run + 1])
            elif found.slots[t] < 0 or (terms.stops[t] == 0 and terms.sources[run] is not None):
                continue  # A new value, or a whole text.
            elif term_counts.counts.pooled(found.slots[t]) > once:
                f, code = terms.groups[run] // GROUPS, 1 + (terms.keys[t] & CODE_MASK)
                if f < TREE_FIELDS and not -SMALL_WHOLE < self.inputs[f] < SMALL_WHOLE:
                    self.note_discrete(f, terms.keys[t])
                self.put(f, CATEGORY_UNIT * code)

    def note_discrete(self, f: int, key: int) -> None:
        if self.discrete_count <= MOST_PAIRS:
            self.discrete[self.discrete_count] = f
            self.keys[self.discrete_count] = mixed(key, 0)
            self.discrete_count += 1

    def pair_up(self) -> None:
        """A pair's key is the same in either order, since merged models order fields apart."""
        for apart in range(1, self.discrete_count):
            for i in range(min(self.discrete_count - apart, MOST_PAIRS - self.pairs.count)):
                self.paired[self.pairs.count, 0] = self.discrete[i]
                self.paired[self.pairs.count, 1] = self.discrete[i + apart]
                self.pairs.add(mixed(self.keys[i], self.keys[i + apart]))

    def packed_size(self) -> int:
        terms = self.evidence.count * (self.evidence.classes + 3)
        return HEADER + terms + 2 * self.size + self.tokens.count + self.pairs.count

    def pack(self) -> Any:
        evidence, count, given = self.evidence, self.evidence.count, used(self.given, self.size)
        return np.concatenate(
            [
                [
                    self.weight,
                    evidence.classes,
                    count,
                    self.size,
                    self.tokens.count,
                    self.pairs.count,
                ],
                used(evidence.fields, count),
                used(evidence.channels, count),
                used(evidence.scales, count),
                used(evidence.table, evidence.classes, count).ravel(),
                given,
                np.asarray(self.inputs)[given],
                used(self.tokens.values, self.tokens.count),
                used(self.pairs.values, self.pairs.count),
            ]
        )

    def unpack(self, numbers: memoryview[float]) -> None:
        self.clear()
        evidence, self.weight = self.evidence, numbers[0]
        classes, count, size = int(numbers[1]), int(numbers[2]), int(numbers[3])
        evidence.reserve(classes)
        evidence.count = 0
        for term in range(count):
            at = HEADER + term
            evidence.open(int(numbers[at]), int(numbers[at + count]), numbers[at + 2 * count])
            for c in range(classes):
                evidence.table[c, term] = numbers[at + (3 + c) * count]
        at = HEADER + (3 + classes) * count
        for i in range(size):
            self.put(int(numbers[at + i]), numbers[at + size + i])
        hashes, tokens = np.asarray(numbers)[at + 2 * size :], int(numbers[4])
        self.tokens.load(hashes[:tokens])
        self.pairs.load(hashes[tokens:])


def short_hash(key: int) -> int:
    return key >> 33


def check_packed(packed: Any, c: int, fields: int, channels: int, classes: int) -> None:
    """Refuse a stored example of class `c` that would be read out of bounds."""
    weight, known, count, size, tokens, pairs = packed[:HEADER].tolist()
    at = HEADER + (3 + int(known)) * int(count)
    if (
        0 < weight < 1e9
        and c < known <= classes
        and min(count, size, tokens, pairs) >= 0
        and len(packed) == at + 2 * int(size) + int(tokens) + int(pairs)
    ):
        lengths = [int(count)] * 2 + [at - HEADER - 2 * int(count), int(size), int(size)]
        pieces = np.split(packed[HEADER:], np.cumsum(lengths))
        ranges = [(-1, fields), (0, channels), (-1e200, 1e301), (0, fields), (-1e101, 1e120)]
        bounded = zip(pieces, [*ranges, (0, 2**31)], strict=True)
        if all([np.all((low <= piece) & (piece < high)) for piece, (low, high) in bounded]):  # noqa: C419
            return
    raise BadInput("a stored record that waits to train the weights is out of range")
