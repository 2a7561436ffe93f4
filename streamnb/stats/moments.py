"""Welford means and variances, one per field and class."""

from __future__ import annotations

import cython
import numpy as np

from .arrays import State, drop_column, faded, fill, floats, grown, stored, used

if not cython.compiled:
    from math import fabs, floor, log10, sqrt

    from .weights import remainder

ROUNDING = 2e-15  # The relative error of a few floating-point steps.
PRECISION = 1e-6  # A removal must leave a variance that is at least this exact.


class Moments:
    """A class and a field have a total weight, a mean, and `m2`: the weighted squared deviations.

    Each class has its fields side by side, so that a record's update is one vectorised loop.
    `errors` is the rounding that removals have left in a cell: in its sum, and in its `m2`.
    """

    def __init__(self) -> None:
        self.fields = self.classes = 0
        self.weights = floats(2, 1)
        self.means = floats(2, 1)
        self.m2 = floats(2, 1)
        self.errors = floats(1, 2, 2)
        self.pooled_mean = self.pooled_variance = 0.0

    def reserve(self, fields: int, classes: int) -> None:
        self.fields, self.classes = fields, classes
        self.weights = grown(self.weights, classes, fields)
        self.means = grown(self.means, classes, fields)
        self.m2 = grown(self.m2, classes, fields)
        self.errors = grown(self.errors, fields, classes)

    @cython.boundscheck(False)
    def update(
        self, fields: memoryview[int], values: memoryview[float], size: int, c: int, weight: float
    ) -> None:
        """Add a record, whose fields are in rising order."""
        start = 0
        while start < size:
            stop = run_end(fields, start, size)
            offset = fields[start] - start
            for i in range(start, stop):
                self.absorb(offset + i, c, weight, values[i], 0.0)
            start = stop

    @cython.boundscheck(False)
    def absorb(self, f: int, c: int, weight: float, mean: float, m2: float) -> None:
        """Chan's rule for joining two groups. Welford's is the case of a group of one."""
        before = self.weights[c, f]
        share = weight / (before + weight)
        delta = mean - self.means[c, f]
        self.weights[c, f] = before + weight
        self.means[c, f] += delta * share
        self.m2[c, f] += m2 + before * share * delta * delta

    def add(self, f: int, c: int, weight: float, mean: float, m2: float) -> None:
        if not (0 <= f < self.fields and 0 <= c < self.classes):
            raise IndexError(f, c)
        self.absorb(f, c, weight, mean, m2)

    def variance(self, f: int, c: int) -> float:
        """The population variance, and 0 for a cell that is empty or holds one value."""
        if self.m2[c, f] == 0:
            return 0.0
        return beyond_rounding(self.m2[c, f] / self.weights[c, f], self.means[c, f])

    @cython.boundscheck(False)
    def find_precisions(self, c: int, start: int, stop: int, found: memoryview[float]) -> None:
        """1 over each `variance`, or 0 where that is 0, into a table that is laid out like ours."""
        for f in range(start, stop):
            weight = self.weights[c, f] + 1e-300  # An empty cell has no weight.
            variance = beyond_rounding(self.m2[c, f] / weight, self.means[c, f])
            found[c, f] = 1 / variance if variance > 0 else 0.0

    def pool(self, f: int) -> None:
        """Set `pooled_mean` and `pooled_variance` to the field's, over all classes."""
        total = origin = offset = m2 = 0.0
        for c in range(self.classes):
            if total == 0:
                origin = self.means[c, f]  # Offsets from one mean keep a constant exact.
            total += self.weights[c, f]
            offset += self.weights[c, f] * (self.means[c, f] - origin)
        self.pooled_mean = self.pooled_variance = 0.0
        if total > 0:
            self.pooled_mean = origin + offset / total
            for c in range(self.classes):
                delta = self.means[c, f] - self.pooled_mean
                m2 += self.m2[c, f] + self.weights[c, f] * delta * delta
            self.pooled_variance = beyond_rounding(m2 / total, self.pooled_mean)

    def remove(self, f: int, c: int, value: float, weight: float) -> bool:
        """Undo an update. False means that the cell is now meaningless: ask `can_remove` first."""
        before = self.weights[c, f]
        old_mean, old_m2 = self.means[c, f], self.m2[c, f]
        left = remainder(before, weight)
        if left <= 0:
            self.put(f, c, 0.0, 0.0, 0.0, 0.0, 0.0)
            return left == 0
        mean = old_mean - (value - old_mean) * (weight / left)
        m2 = old_m2 - weight * (value - old_mean) * (value - mean)
        sum_error = ROUNDING * (fabs(old_mean) * before + fabs(value) * weight)
        sum_error = joined(self.errors[f, c, 0], sum_error)
        m2_error = (ROUNDING * old_m2 * before + weight * fabs(value - mean) * sum_error) / left
        m2_error = joined(self.errors[f, c, 1], m2_error)
        if m2_error <= PRECISION * m2:
            self.put(f, c, left, mean, m2, sum_error, m2_error)
            return True

        # Nearly all the spread came from values that are gone. Either the rest are equal, or one
        # was so far off that their spread was rounded away. That is harmless only if what may
        # have been lost is tiny on the scale of the values that remain.
        if m2 > 100 * m2_error:
            self.put(f, c, left, mean, m2, sum_error, m2_error)
        else:
            mean = tidied(mean, sum_error / left)
            self.put(f, c, left, mean, 0.0, sum_error, 0.0)
        if m2 < -m2_error / PRECISION:
            return False
        self.pool(f)
        scale = self.pooled_variance if self.pooled_variance > 0 else mean * mean
        return scale == 0 or m2_error / left <= PRECISION * scale

    def can_remove(self, f: int, c: int, value: float, weight: float) -> bool:
        before, mean, m2 = self.weights[c, f], self.means[c, f], self.m2[c, f]
        sum_error, m2_error = self.errors[f, c, 0], self.errors[f, c, 1]
        possible = self.remove(f, c, value, weight)
        self.put(f, c, before, mean, m2, sum_error, m2_error)
        return possible

    def clear(self, f: int) -> None:
        for c in range(self.classes):
            self.put(f, c, 0.0, 0.0, 0.0, 0.0, 0.0)

    def put(
        self,
        f: int,
        c: int,
        weight: float,
        mean: float,
        m2: float,
        sum_error: float,
        m2_error: float,
    ) -> None:
        self.errors[f, c, 0] = sum_error
        self.errors[f, c, 1] = m2_error
        self.weights[c, f] = weight
        self.means[c, f] = mean
        self.m2[c, f] = m2

    def merge(self, other: Moments, fields: list[int], classes: list[int], factor: float) -> None:
        """Add another table, whose rows and columns are `fields` and `classes` here."""
        theirs = cython.cast(Moments, other)
        for f in range(theirs.fields):
            for c in range(theirs.classes):
                weight = theirs.weights[c, f] * factor
                if weight > 0 and fields[f] >= 0:
                    m2 = theirs.m2[c, f] * factor
                    here = cython.cast(cython.Py_ssize_t, fields[f])
                    there = cython.cast(cython.Py_ssize_t, classes[c])
                    self.add(here, there, weight, theirs.means[c, f], m2)
                    for part in range(2):
                        self.errors[here, there, part] += theirs.errors[f, c, part] * factor

    def fade(self, factor: float) -> None:
        weights, m2 = np.asarray(self.weights), np.asarray(self.m2)
        m2 /= np.where(weights > 0, weights, 1.0)
        weights[...] = faded(weights, factor)
        m2 *= weights
        fill(self.errors, np.asarray(self.errors) * factor)

    def drop_class(self, c: int) -> None:
        drop_column(self.weights, c, axis=0)
        drop_column(self.means, c, axis=0)
        drop_column(self.m2, c, axis=0)
        drop_column(self.errors, c, axis=1)
        self.classes -= 1

    def state(self) -> State:
        """With a row for each field."""
        return {
            "weights": used(self.weights, self.classes, self.fields).T.copy(),
            "means": used(self.means, self.classes, self.fields).T.copy(),
            "m2": used(self.m2, self.classes, self.fields).T.copy(),
            "errors": used(self.errors, self.fields, self.classes).copy(),
        }

    def restore(self, state: State, fields: int, classes: int) -> None:
        shape = (fields, classes)
        weights = stored(state, "weights", np.float64, shape)
        means = stored(state, "means", np.float64, shape, lowest=-1e101, highest=1e101)
        m2 = stored(state, "m2", np.float64, shape)
        self.reserve(fields, classes)
        fill(self.weights, weights.T)
        fill(self.means, means.T)
        fill(self.m2, np.where(weights > 0, m2, 0.0).T)
        fill(self.errors, stored(state, "errors", np.float64, (*shape, 2)))


@cython.boundscheck(False)
def run_end(fields: memoryview[int], start: int, size: int) -> int:
    """Where the run of consecutive fields that begins at `start` ends. Most records are one run."""
    if fields[size - 1] - fields[start] == size - 1 - start:
        return size
    stop = start + 1
    while fields[stop] == fields[stop - 1] + 1:
        stop += 1
    return stop


def beyond_rounding(variance: float, mean: float) -> float:
    """A spread that only the last bits of the values could show counts as none."""
    noise = ROUNDING * mean
    return variance if variance > noise * noise + 1e-290 else 0.0


def joined(first: float, second: float) -> float:
    """Two independent errors. Python's `hypot` and C's would round differently."""
    larger, smaller = max(first, second), min(first, second)
    return larger * sqrt(1 + (smaller / larger) * (smaller / larger)) if larger > 0 else 0.0


def tidied(value: float, error: float) -> float:
    """The short decimal, such as 0 or 2.5, that a value is within rounding of, if there is one."""
    if error == 0:
        return value
    short = round(value, -4 - int(floor(log10(error))))  # noqa: RUF046
    return short if fabs(short - value) <= 10 * error else value
