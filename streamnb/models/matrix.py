"""A batch of numbers, dense or sparse, that fills a model's row with no dict in between."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..errors import BadInput
from ..stats.arrays import view
from .row import Row


class Matrix:
    """`array` is a numpy array of float64, or a scipy CSR matrix with no repeated entry.

    `slots` holds the model's slot for each column, or -1.
    """

    def __init__(self, array: Any, names: Sequence[Any]) -> None:
        self.array = array
        self.names = names
        self.count: int = array.shape[0]
        self.width: int = array.shape[1]
        self.sparse = not isinstance(array, np.ndarray)
        self.slots = view(np.full(self.width, -1, np.int32))
        if self.sparse:
            self.values = view(array.data.astype(np.float64, copy=False))
            self.columns = view(array.indices.astype(np.longlong, copy=False))
            self.starts = view(array.indptr.astype(np.longlong, copy=False))
        else:
            self.dense = array.data

    def __len__(self) -> int:
        return self.count

    def check(self, row: Row) -> None:
        """Refuse the batch if its smallest or largest value would be refused in a record."""
        values = np.asarray(self.values) if self.sparse else self.array
        for extreme in (np.fmin, np.fmax) if values.size else ():
            value = float(extreme.reduce(values, axis=None))
            try:
                row.number(None, value)
            except BadInput:
                place = np.argwhere(values == value)[0].tolist()
                if self.sparse:
                    i = int(np.searchsorted(self.array.indptr, place[0], side="right")) - 1
                    place = [i, int(self.array.indices[place[0]])]
                try:
                    row.number(self.names[place[1]], value)
                except BadInput as refusal:
                    raise in_row(place[0], refusal) from None

    def columns_in_use(self) -> Any:
        if self.sparse and len(self.values) < self.width:
            return np.unique(self.array.indices).tolist()
        return range(self.width)

    def fill(self, i: int, row: Row) -> None:
        row.clear()
        first = self.starts[i] if self.sparse else 0
        size = self.starts[i + 1] - first if self.sparse else self.width
        while row.room < size:
            row.grow()
        kept = 0
        for entry in range(first, first + size):
            column = self.columns[entry] if self.sparse else entry
            value = self.values[entry] if self.sparse else self.dense[i, column]
            if value == value and self.slots[column] >= 0:
                row.slots[kept] = self.slots[column]
                row.values[kept] = value
                kept += 1
            elif value == value:
                row.unknown.append((self.names[column], value))
        row.size = kept


def in_row(i: int, refusal: BadInput) -> BadInput:
    return BadInput(f"row {i} (counting from 0): {refusal}")
