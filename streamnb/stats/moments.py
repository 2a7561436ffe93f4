"""Welford means and variances, one per field and class."""

from __future__ import annotations

import cython
import numpy as np
from numpy.typing import NDArray

from .arrays import State, drop_column, faded, fill, floats, grown, stored, used

if not cython.compiled:
    from math import fabs, floor, log10, sqrt

    from .weights import remainder

    WEIGHT, MEAN, M2 = range(3)

ROUNDING = 2e-15  # The relative error of a few floating-point steps.
PRECISION = 1e-6  # A removal must leave a variance that is at least this exact.


class Moments:
    """Each cell holds a total weight, a mean, and `m2`: the weighted squared deviations.

    `errors` is the rounding that removals have left in a cell: in its sum, and in its `m2`.
    """

    def __init__(self) -> None:
        self.fields = self.classes = 0
        self.cells = floats(1, 2, 3)
        self.errors = floats(1, 2, 2)
        self.pooled_mean = self.pooled_variance = 0.0

    def reserve(self, fields: int, classes: int) -> None:
        self.fields, self.classes = fields, classes
        self.cells = grown(self.cells, fields, classes)
        self.errors = grown(self.errors, fields, classes)

    def update(self, f: int, c: int, value: float, weight: float) -> None:
        self.absorb(f, c, weight, value, 0.0)

    def update_each(
        self, fields: memoryview[int], values: memoryview[float], size: int, c: int, weight: float
    ) -> None:
        for i in range(size):
            self.absorb(fields[i], c, weight, values[i], 0.0)

    def absorb(self, f: int, c: int, weight: float, mean: float, m2: float) -> None:
        """Chan's rule for joining two groups. Welford's is the case of a group of one."""
        before = self.cells[f, c, WEIGHT]
        share = weight / (before + weight)
        delta = mean - self.cells[f, c, MEAN]
        self.cells[f, c, WEIGHT] = before + weight
        self.cells[f, c, MEAN] += delta * share
        self.cells[f, c, M2] += m2 + before * share * delta * delta

    def variance(self, f: int, c: int) -> float:
        """The population variance, and 0 for a cell that is empty or holds one value."""
        if self.cells[f, c, M2] == 0:
            return 0.0
        return beyond_rounding(
            self.cells[f, c, M2] / self.cells[f, c, WEIGHT], self.cells[f, c, MEAN]
        )

    def pool(self, f: int) -> None:
        """Set `pooled_mean` and `pooled_variance` to the field's, over all classes."""
        total = origin = offset = m2 = 0.0
        for c in range(self.classes):
            if total == 0:
                origin = self.cells[
                    f, c, MEAN
                ]  # Offsets from one class's mean keep a constant exact.
            total += self.cells[f, c, WEIGHT]
            offset += self.cells[f, c, WEIGHT] * (self.cells[f, c, MEAN] - origin)
        self.pooled_mean = self.pooled_variance = 0.0
        if total > 0:
            self.pooled_mean = origin + offset / total
            for c in range(self.classes):
                delta = self.cells[f, c, MEAN] - self.pooled_mean
                m2 += self.cells[f, c, M2] + self.cells[f, c, WEIGHT] * delta * delta
            self.pooled_variance = beyond_rounding(m2 / total, self.pooled_mean)

    def remove(self, f: int, c: int, value: float, weight: float) -> bool:
        """Undo an update. False means that the cell is now meaningless: ask `can_remove` first."""
        before = self.cells[f, c, WEIGHT]
        old_mean, old_m2 = self.cells[f, c, MEAN], self.cells[f, c, M2]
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
        before, mean, m2 = self.cells[f, c, WEIGHT], self.cells[f, c, MEAN], self.cells[f, c, M2]
        sum_error, m2_error = self.errors[f, c, 0], self.errors[f, c, 1]
        possible = self.remove(f, c, value, weight)
        self.put(f, c, before, mean, m2, sum_error, m2_error)
        return possible

    def shrink(self, f: int, c: int, keep: float) -> None:
        self.cells[f, c, WEIGHT] *= keep
        self.cells[f, c, M2] *= keep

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
        self.cells[f, c, WEIGHT] = weight
        self.cells[f, c, MEAN] = mean
        self.cells[f, c, M2] = m2

    def merge(self, other: Moments, fields: list[int], classes: list[int], factor: float) -> None:
        """Add another table, whose rows and columns are `fields` and `classes` here."""
        theirs = cython.cast(Moments, other)
        for f in range(theirs.fields):
            for c in range(theirs.classes):
                weight = theirs.cells[f, c, WEIGHT] * factor
                if weight > 0 and fields[f] >= 0:
                    m2 = theirs.cells[f, c, M2] * factor
                    here = cython.cast(cython.Py_ssize_t, fields[f])
                    there = cython.cast(cython.Py_ssize_t, classes[c])
                    self.absorb(here, there, weight, theirs.cells[f, c, MEAN], m2)
                    for part in range(2):
                        self.errors[here, there, part] += theirs.errors[f, c, part] * factor

    def fade(self, factor: float) -> None:
        weights, _, m2 = self.planes()
        m2 /= np.where(weights > 0, weights, 1.0)
        weights[...] = faded(weights, factor)
        m2 *= weights
        fill(self.errors, np.asarray(self.errors) * factor)

    def drop_class(self, c: int) -> None:
        drop_column(self.cells, c, axis=1)
        drop_column(self.errors, c, axis=1)
        self.classes -= 1

    def planes(self) -> NDArray[np.float64]:
        """The weights, means and m2 in use, sharing the table's memory."""
        return np.moveaxis(used(self.cells, self.fields, self.classes), 2, 0)

    def state(self) -> State:
        weights, means, m2 = self.planes()
        errors = used(self.errors, self.fields, self.classes).copy()
        return {"weights": weights.copy(), "means": means.copy(), "m2": m2.copy(), "errors": errors}

    def restore(self, state: State, fields: int, classes: int) -> None:
        shape = (fields, classes)
        weights = stored(state, "weights", np.float64, shape)
        means = stored(state, "means", np.float64, shape, lowest=-1e101, highest=1e101)
        m2 = stored(state, "m2", np.float64, shape)
        self.reserve(fields, classes)
        self.planes()[...] = weights, means, np.where(weights > 0, m2, 0.0)
        fill(self.errors, stored(state, "errors", np.float64, (*shape, 2)))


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
