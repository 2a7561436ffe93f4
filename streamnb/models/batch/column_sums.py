"""Counts are sums, so a sparse batch can be added up by column before the model is touched."""

from __future__ import annotations

import cython
import numpy as np
from numpy.typing import NDArray

from ...stats.arrays import FAINTEST, floats, view
from ..counts.core import CountingCore
from .table import Table

if not cython.compiled:
    from ...stats.weights import remainder

    COUNT, SAID = range(2)


class ColumnSums:
    """For a batch whose rows the model has just met, each as class and weight at the least.

    `weights` are the rows' as the model stores them now. For each column, `sums` holds one class's
    COUNT, and the weight of all the rows that SAID something else than zero.
    """

    def __init__(self, core: CountingCore, table: Table, weights: memoryview[float]) -> None:
        self.core, self.table = core, table
        self.weights = floats(table.count)
        self.sums = floats(table.width + 1, 2)
        self.store_weights(weights)

    def store_weights(self, weights: memoryview[float]) -> None:
        clock, faintest = self.core.clock, FAINTEST
        for i in reversed(range(self.table.count)):
            if weights[i] > 0:
                self.weights[i] = max(weights[i] * self.core.unit_at(clock), faintest)
                clock -= 1

    def add_counts(self, classes: NDArray[np.int16]) -> None:
        """The rows were learned with nothing in them. Add what they hold, a class at a time.

        A row of weight 0 may have the class -1.
        """
        order = view(np.argsort(classes, kind="stable").astype(np.longlong))
        sizes, start = view(np.bincount(classes + 1).astype(np.longlong)), 0
        for c in range(-1, len(sizes) - 1):
            stop, entries = start + sizes[c + 1], 0
            for place in range(start, stop):
                i = order[place]
                self.add_row(i)
                entries += self.table.starts[i + 1] - self.table.starts[i]
            if (
                4 * entries > self.table.width
            ):  # In their order, the model's tables are read in turn.
                for column in range(self.table.width):
                    self.flush(column, c)
            else:
                for place in range(start, stop):
                    i = order[place]
                    for entry in range(self.table.starts[i], self.table.starts[i + 1]):
                        self.flush(self.table.columns[entry], c)
            start = stop

    def add_row(self, i: int) -> None:
        table, weight, is_binary = self.table, self.weights[i], self.core.is_binary
        for entry in range(table.starts[i], table.starts[i + 1]):
            column, value = table.columns[entry], table.values[entry]
            amount = (self.core.amount(value) if is_binary else value) * weight
            if amount > 0:
                self.sums[column, COUNT] += amount
                self.sums[column, SAID] += weight
            elif value != value:
                self.sums[column, SAID] += weight

    def flush(self, column: int, c: int) -> None:
        if self.sums[column, COUNT] > 0:
            self.core.add(self.table.slots[column], c, self.sums[column, COUNT])
            self.sums[column, COUNT] = 0.0

    def skip_counts(self) -> None:
        """The rows were learned with their entries, so only the zeros between are left."""
        for i in range(self.table.count):
            for entry in range(self.table.starts[i], self.table.starts[i + 1]):
                self.sums[self.table.columns[entry], SAID] += self.weights[i]

    def add_zeros(self) -> None:
        """As in the dense rows, whose zeros count too."""
        total, zeros = float(np.sum(self.weights)), floats(self.table.width + 1)
        for column in range(self.table.width):
            zeros[column] = remainder(total, self.sums[column, SAID])
        self.core.close_columns(self.table, zeros)
