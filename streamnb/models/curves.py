"""The normal curve of each class and field, in the form that is quickest to score a row with."""

from __future__ import annotations

import math

import cython
import numpy as np

from ..stats.arrays import floats, grown, integers
from ..stats.moments import Moments
from .row import Row

if not cython.compiled:
    from math import log, nan

    from ..stats.moments import run_end

PER_TAU = 1 / math.tau
STAND_IN = 0.01  # A class that shows no spread in a field gets this share of the field's variance.


class Curves:
    """log density = (log(squared peak) - precision (x - centre)²) / 2

    All of it follows from `moments`. A `stale` class waits in `queue` until a row is scored.
    `log_peaks` holds its sum over all fields, or NaN. A field `borrows` if a class has no spread
    in it. Such curves depend on every class, so they hold only while `lent` equals `fits`.

    The row is sorted by field, and has none twice.
    """

    def __init__(self, moments: Moments, row: Row) -> None:
        self.moments, self.row = moments, row
        self.fields = self.classes = self.borrowers = self.fits = self.waiting = 0
        self.centres = floats(2, 1)
        self.precisions = floats(2, 1)
        self.squared_peaks = floats(2, 1)
        self.has_spread = integers(2, 1, dtype=np.int16)
        self.log_peaks = floats(2)
        self.stale = integers(2)
        self.queue = integers(2)
        self.borrows = integers(1)
        self.lent = integers(1, dtype=np.longlong)

    def reserve(self) -> None:
        """Follow `moments` to its present size."""
        known, fields, classes = self.fields, self.moments.fields, self.moments.classes
        self.centres = grown(self.centres, classes, fields)
        self.precisions = grown(self.precisions, classes, fields)
        self.squared_peaks = grown(self.squared_peaks, classes, fields)
        self.has_spread = grown(self.has_spread, classes, fields)
        self.log_peaks = grown(self.log_peaks, classes)
        self.stale = grown(self.stale, classes)
        self.queue = grown(self.queue, classes)
        self.borrows = grown(self.borrows, fields)
        self.lent = grown(self.lent, fields)
        self.fields, self.classes = fields, classes
        for c in range(classes):
            self.fit(c, known, fields)

    def outdate_all(self) -> None:
        self.reserve()
        self.waiting = self.classes
        for c in range(self.classes):
            self.stale[c], self.queue[c] = True, c

    def outdate(self, c: int) -> None:
        """The row went into this class, or came out."""
        if 2 * self.row.size >= self.fields and not self.stale[c]:
            self.stale[c], self.queue[self.waiting] = True, c
            self.waiting += 1
        start = self.row.size if self.stale[c] else 0
        while start < self.row.size:
            stop = run_end(self.row.slots, start, self.row.size)
            self.fit(c, self.row.slots[start], self.row.slots[stop - 1] + 1)
            start = stop

    @cython.boundscheck(False)
    def fit(self, c: int, start: int, stop: int) -> None:
        self.fits += 1
        self.log_peaks[c] = nan
        self.moments.find_precisions(c, start, stop, self.precisions)
        per_tau = PER_TAU
        for f in range(start, stop):
            precision = self.precisions[c, f]
            self.centres[c, f] = self.moments.means[c, f]
            self.squared_peaks[c, f] = precision * per_tau
            self.has_spread[c, f] = precision > 0
            if precision == 0 and not self.borrows[f]:
                self.borrows[f] = True
                self.borrowers += 1

    @cython.boundscheck(False)
    def lend(self, f: int) -> None:
        """Classes with no spread of their own borrow from the field as a whole.

        One that never had the field takes the pooled curve. A constant field says nothing.
        """
        self.moments.pool(f)
        pooled = 1 / self.moments.pooled_variance if self.moments.pooled_variance > 0 else 0.0
        narrow, borrows = pooled / STAND_IN, False
        for c in range(self.classes):
            if not self.has_spread[c, f]:
                borrows, had_field = True, self.moments.weights[c, f] > 0
                precision = narrow if had_field else pooled
                if not had_field:
                    self.centres[c, f] = self.moments.pooled_mean
                self.precisions[c, f] = precision
                self.squared_peaks[c, f] = precision * PER_TAU if precision > 0 else 1.0
                self.log_peaks[c] = nan
        self.lent[f] = self.fits
        if not borrows:
            self.borrows[f] = False
            self.borrowers -= 1

    @cython.boundscheck(False)
    def refresh(self, start: int, stop: int) -> None:
        while self.waiting > 0:
            self.waiting -= 1
            c = self.queue[self.waiting]
            self.stale[c] = False
            self.fit(c, 0, self.fields)
            if self.borrowers == 0 and stop - start == self.fields:  # Saves a search for it.
                self.log_peaks[c] = self.log_peak(c, start, stop)
        for i in range(start, stop if self.borrowers > 0 else start):
            f = self.row.slots[i]
            if self.borrows[f] and self.lent[f] != self.fits:
                self.lend(f)

    @cython.boundscheck(False)
    def add_log_densities(self, scores: memoryview[float], start: int, stop: int) -> None:
        """Of the row's values from `start` to `stop`, to each class's score."""
        self.refresh(start, stop)
        is_whole = stop - start == self.fields
        for c in range(self.classes):
            if is_whole and self.log_peaks[c] != self.log_peaks[c]:
                self.log_peaks[c] = self.log_peak(c, start, stop)
            if is_whole:  # A constant in each call, so that each is compiled for its case.
                scores[c] += self.log_peaks[c] - 0.5 * self.squared_distance(c, start, stop, True)
            else:
                distance = self.squared_distance(c, start, stop, False)
                scores[c] += self.log_peak(c, start, stop) - 0.5 * distance

    @cython.boundscheck(False)
    def log_peak(self, c: int, start: int, stop: int) -> float:
        """A sum of logarithms, taken as the logarithm of a product for as long as that fits."""
        total, product = 0.0, 1.0
        while start < stop:
            end = start + 1
            first, second = self.squared_peak(c, start), 1.0
            if start + 4 <= stop:
                end = start + 4
                first *= self.squared_peak(c, start + 1)
                second = self.squared_peak(c, start + 2) * self.squared_peak(c, start + 3)
            if 1e-50 < first < 1e50 and 1e-50 < second < 1e50:
                product *= first * second
            else:
                for i in range(start, end):
                    total += log(self.squared_peak(c, i))
            if not 1e-200 < product < 1e200:
                total, product = total + log(product), 1.0
            start = end
        return 0.5 * (total + log(product))

    @cython.boundscheck(False)
    def squared_peak(self, c: int, i: int) -> float:
        return self.squared_peaks[c, self.row.slots[i]]

    def squared_distance(self, c: int, start: int, stop: int, is_whole: bool) -> float:
        """Four sums side by side, which vectorise if the row is whole."""
        first = second = third = fourth = 0.0
        fours = (stop - start) >> 2
        for four in range(fours):
            i = start + 4 * four
            first += self.squared_gap(c, i, is_whole)
            second += self.squared_gap(c, i + 1, is_whole)
            third += self.squared_gap(c, i + 2, is_whole)
            fourth += self.squared_gap(c, i + 3, is_whole)
        total = (first + third) + (second + fourth)
        for i in range(start + 4 * fours, stop):
            total += self.squared_gap(c, i, is_whole)
        return total

    @cython.boundscheck(False)
    def squared_gap(self, c: int, i: int, is_whole: bool) -> float:
        f = i if is_whole else self.row.slots[i]
        gap = self.row.values[i] - self.centres[c, f]
        return self.precisions[c, f] * gap * gap
