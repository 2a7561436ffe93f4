"""What the views say of one record: terms, each a log likelihood for every class."""

from __future__ import annotations

import cython

from ...stats.arrays import floats, grown, integers
from .tuning import INDEPENDENT_TERMS

if not cython.compiled:
    from math import sqrt

NO_FIELD = -1  # Of a term that is about the labels alone.


class Evidence:
    """Term `t` is about field `fields[t]`, and is believed by that field's weight in `channels[t]`.

    Its evidence for class `c` is `scales[t] * table[c, t]`, up to a constant. A class has its terms
    side by side, so that the loops over them vectorise. `shares` has each class's share of
    all that was learned.
    """

    def __init__(self) -> None:
        self.count = self.classes = 0
        self.table = floats(2, 8)
        self.shares, self.log_shares = floats(2), floats(2)
        self.scales = floats(8)
        self.fields = integers(8)
        self.channels = integers(8)

    def reserve(self, classes: int) -> None:
        self.classes = classes
        if classes > len(self.log_shares):
            self.table = grown(self.table, classes)
            self.shares, self.log_shares = floats(len(self.table)), floats(len(self.table))

    def open(self, f: int, channel: int, scale: float) -> int:
        """A new term, whose column of `table` the caller fills."""
        if self.count == len(self.scales):
            self.grow()
        self.fields[self.count] = f
        self.channels[self.count] = channel
        self.scales[self.count] = scale
        self.count += 1
        return self.count - 1

    def grow(self) -> None:
        # Were a row's length a power of two, a term's classes would all share one set of the cache.
        self.table = grown(self.table, self.classes, 2 * self.count + 8)
        self.scales = grown(self.scales, 2 * self.count)
        self.fields = grown(self.fields, 2 * self.count)
        self.channels = grown(self.channels, 2 * self.count)

    def damp(self, is_derived: memoryview[int]) -> None:
        """The more views of fields there are, the more they repeat each other.

        Derived fields do not count, or their coming would upset the weights of all the others.
        """
        count = self.count
        while count > 0 and self.fields[count - 1] < 0:
            count -= 1
        given = count
        for term in range(count):
            given -= is_derived[self.fields[term]]
        if given > INDEPENDENT_TERMS:
            factor = sqrt(INDEPENDENT_TERMS) / sqrt(given)
            for term in range(count):
                self.scales[term] *= factor

    @cython.boundscheck(False)
    def bound_likelihoods(self, first: int) -> None:
        """`bound_roots`, for terms that hold the likelihoods themselves."""
        if 0 <= first < self.count:
            for c in range(self.classes):
                for term in range(first, self.count):
                    self.table[c, term] = sqrt(sqrt(self.table[c, term]))
            self.bound_roots(first)

    @cython.boundscheck(False)
    def bound_roots(self, first: int) -> None:
        """The terms from `first` on hold fourth roots of likelihoods, and were opened with scale 0.

        4 (root / highest - 1) is the log likelihood near the best class, and never below -4,
        so one wild field cannot decide alone.
        """
        if 0 <= first < self.count:
            for c in range(self.classes):
                for term in range(first, self.count):
                    self.scales[term] = max(self.scales[term], self.table[c, term])
            for term in range(first, self.count):
                highest = self.scales[term]
                self.scales[term] = 4 / highest if highest > 1e-300 else 0.0

    @cython.boundscheck(False)
    def project(self, amounts: memoryview[float], sums: memoryview[float]) -> None:
        """Fill `sums` with each term's Σ amounts[c] * evidence[c]. The caller has made room."""
        for term in range(self.count):
            sums[term] = 0.0
        for c in range(self.classes):
            amount = amounts[c]
            for term in range(self.count):
                sums[term] += amount * self.table[c, term]
        for term in range(self.count):
            sums[term] *= self.scales[term]
