"""A batch as columns, from which a model fills its row with no dict in between."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import cython
import numpy as np

from ...errors import BadInput
from ...stats.arrays import integers, view
from ..row import Row


class Table:
    """`array` is a numpy array of float64, or a scipy CSR matrix with no repeated entry.

    A column that holds other things than numbers has them as a list in `objects`, and its place in
    `array` is unused. `slots` holds the model's slot for each column, or -1 while none is known.
    A model of categories keeps the slots of each column's small codes, plus one, in `code_slots`.
    """

    def __init__(self, array: Any, names: Sequence[Any], objects: list[Any] | None = None) -> None:
        self.array = array
        self.count: int = array.shape[0]
        self.width: int = array.shape[1]
        self.sparse = not isinstance(array, np.ndarray)
        self.is_numbered = isinstance(names, range)
        self.names = names if self.sparse else list(names)
        self.objects: list[Any] = objects or ([] if self.sparse else [None] * self.width)
        self.has_objects = self.objects.count(None) < len(self.objects)
        self.slots = view(np.full(self.width, -1, np.int32))
        self.has_code_slots = False
        if self.sparse:
            self.values = view(array.data.astype(np.float64, copy=False))
            self.columns = view(array.indices.astype(np.int32, copy=False))
            self.starts = view(array.indptr.astype(np.longlong, copy=False))
        else:
            self.dense = array.data

    def __len__(self) -> int:
        return self.count

    def make_code_slots(self, codes: int) -> None:
        self.code_slots, self.has_code_slots = integers(self.width or 1, codes), True

    def forget_slots(self) -> None:
        """Unlearning may close a token's slot."""
        np.asarray(self.slots).fill(-1)
        self.has_code_slots = False

    def cell(self, i: int, column: int) -> Any:
        objects = self.objects[column]
        return self.dense[i, column] if objects is None else cython.cast(list, objects)[i]

    def record(self, i: int) -> dict[Any, Any]:
        """A dense row as a dict, for the values that only a dict's reader takes."""
        return {self.names[column]: self.cell(i, column) for column in range(self.width)}

    def check(self, row: Row) -> None:
        """Refuse the batch if its smallest or largest number would be refused in a record."""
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


def in_row(i: int, refusal: BadInput) -> BadInput:
    return BadInput(f"row {i} (counting from 0): {refusal}")
