"""Which fields the trees should ask about, and how much each counts in a distance.

With a handful of records, noise splits a leaf as well as anything. So a field must prove itself
over all records: by its own evidence, or, if it matters only beside others, by its splits. Both
scores average zero for noise. Random draws are a function of how many were made.
"""

from __future__ import annotations

import math
from typing import Any

import cython
import numpy as np

from ....errors import BadInput
from ....stats.arrays import State, fill, floats, stored, used
from ..example import Example
from ..tuning import (
    DOUBT_RECORDS,
    EARLY_RECORDS,
    EXPLORED,
    FULL_PROOF,
    LEAST_ADVANTAGE,
    PROOF,
    RELEVANCE_KEEP,
    SAMPLED,
    SPLIT_GAIN,
    SPLIT_PROOF,
    TREE_FIELDS,
)

if not cython.compiled:
    from math import fabs, sqrt

    from ....stats.hashing import mixed

    SEEN, ADVANTAGE, ADVANTAGE_SQUARES, GAIN, GAIN_SQUARES = range(5)
    SPREAD, SPREADS, CHANCE, IMPORTANCE, DISCOUNT, COLUMNS = range(5, 11)

REVIEWED = 8  # The chances are worked out again after this many records were judged.


class Relevance:
    """A field's `ADVANTAGE` sums its evidence for the true class less that for a random one.

    `GAIN` sums its splits' chi-square less 1. `SPREAD` is its variance within a class.
    """

    def __init__(self) -> None:
        self.fields = self.draws = self.judged = 0
        self.table = floats(TREE_FIELDS, COLUMNS)
        self.cumulative, self.advantages = floats(TREE_FIELDS), floats(TREE_FIELDS)
        self.contrast = self.slopes = floats(1)
        self.has_cumulative = False

    def reserve(self, fields: int, classes: int) -> None:
        self.fields = fields
        if classes > len(self.contrast):
            self.contrast = floats(2 * classes)

    def is_due(self, records: int) -> bool:
        return records <= EARLY_RECORDS or self.uniform() * SAMPLED < 1

    def judge(self, example: Example, truth: int) -> None:
        evidence = example.evidence
        if evidence.count > len(self.slopes):
            self.slopes = floats(2 * evidence.count)
        for c in range(evidence.classes):
            self.contrast[c] = example.weight * ((c == truth) - evidence.shares[c])
        evidence.project(self.contrast, self.slopes)
        for i in range(example.size):
            self.advantages[example.given[i]] = 0.0
        for term in range(evidence.count):
            if 0 <= evidence.fields[term] < TREE_FIELDS:
                self.advantages[evidence.fields[term]] += self.slopes[term]
        for i in range(example.size):
            f = example.given[i]
            self.table[f, SEEN] = RELEVANCE_KEEP * self.table[f, SEEN] + 1
            self.add(f, ADVANTAGE, self.advantages[f])
        if self.judged % REVIEWED == 0:
            self.review()
        self.judged += 1

    def note_split(self, f: int, chi_square: float) -> None:
        self.add(f, GAIN, min(chi_square - 1, SPLIT_GAIN))

    @cython.boundscheck(False)
    def add(self, f: int, column: int, score: float) -> None:
        """To a fading sum, and to its variance in the next column."""
        self.table[f, column] = RELEVANCE_KEEP * self.table[f, column] + score
        faded = RELEVANCE_KEEP * RELEVANCE_KEEP * self.table[f, column + 1]
        self.table[f, column + 1] = faded + score * score

    def proof(self, f: int) -> float:
        """From 0 for a field that may be noise, to 1."""
        alone = self.table[f, ADVANTAGE] / sqrt(self.table[f, ADVANTAGE_SQUARES] + 1) - PROOF
        together = self.table[f, GAIN] / sqrt(self.table[f, GAIN_SQUARES] + 4) - SPLIT_PROOF
        return min(max(max(alone, together) / (FULL_PROOF - PROOF), 0.0), 1.0)

    def proofs(self) -> tuple[Any, float]:
        """Each field's, and their mean over the candidates that are drawn now."""
        proofs = np.array([self.proof(f) for f in range(TREE_FIELDS)])
        chances = np.asarray(self.table)[:, CHANCE] + 1e-12
        return proofs, math.fsum(proofs * chances) / math.fsum(chances)

    def review(self) -> None:
        """An unproven field gets the benefit of the doubt for a while, as others have earned it."""
        proven = seen = 0.0
        for f in range(self.fields):
            self.table[f, CHANCE] = self.proof(f)
            proven += self.table[f, CHANCE]
            seen += self.table[f, SEEN] > 0
        rate = (proven + 1) / (seen + 1)
        for f in range(self.fields):
            proof = self.table[f, CHANCE]
            doubt = rate * rate * DOUBT_RECORDS / (DOUBT_RECORDS + self.table[f, SEEN])
            chance = (proof + (1 - proof) * doubt + EXPLORED * rate) / self.copies(f)
            chance *= max(1 - self.table[f, DISCOUNT], 0.0)
            advantage = max(self.table[f, ADVANTAGE], 0.0) / (self.table[f, SEEN] + 1)
            self.table[f, CHANCE] = chance
            self.table[f, IMPORTANCE] = chance * sqrt(advantage + LEAST_ADVANTAGE)

    @cython.boundscheck(False)
    def copies(self, f: int) -> int:
        """Fields whose evidence has always been the same share one chance."""
        advantage, copies = self.table[f, ADVANTAGE], 0
        for other in range(self.fields):
            copies += fabs(self.table[other, ADVANTAGE] - advantage) < 1e-6 * fabs(advantage)
        return max(copies, 1)

    def offer(self) -> None:
        """Fields will now be drawn from another record."""
        self.has_cumulative = False

    @cython.boundscheck(False)
    def draw_field(self, example: Example) -> int:
        """One of those that the record has."""
        if not self.has_cumulative:
            total = 0.0
            for i in range(example.size):
                total += self.table[example.given[i], CHANCE] + 1e-9
                self.cumulative[i] = total
            self.has_cumulative = True
        point = self.uniform() * self.cumulative[example.size - 1]
        first, size = 0, example.size
        while size > 1:
            half = size // 2
            first += half * (self.cumulative[first + half - 1] <= point)
            size -= half
        return example.given[first]

    def uniform(self) -> float:
        self.draws += 1
        return (mixed(mixed(self.draws, 0), 0) >> 11) / 9007199254740992.0

    def discount(self, f: int, factor: float) -> None:
        if f < TREE_FIELDS:
            self.table[f, DISCOUNT] = 1 - factor

    def forget_field(self, f: int) -> None:
        np.asarray(self.table)[f] = 0

    def adopt(self, other: Relevance, fields: Any) -> None:
        table = np.asarray(self.table)
        table.fill(0)
        table[fields[fields >= 0]] = np.asarray(other.table)[fields >= 0]

    def state(self) -> State:
        counts = np.array([self.draws, self.judged], np.int64)
        return {"counts": counts, "fields": used(self.table, self.fields).copy()}

    def restore(self, state: State) -> None:
        self.draws, self.judged = stored(state, "counts", np.int64, (2,), 0, 2**62).tolist()
        table = stored(state, "fields", np.float64, (self.fields, COLUMNS), -1e250, 1e250)
        if np.any(np.delete(table, [ADVANTAGE, GAIN], axis=1) < 0):
            raise BadInput("the stored relevance of the fields is out of range")
        fill(self.table, table)
