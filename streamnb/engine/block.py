"""Rows of a table as arrays, which an engine takes with no dict for each."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import cython
import numpy as np

from ..limits import MAX_FIELDS
from ..models.batch.table import Table

# What a cell holds. A record has no field for an empty cell, and None for a null.
EMPTY, NONE, FLOAT, WHOLE, BOOLEAN, OTHER = range(6)
LARGEST_WHOLE = 2**53  # A float holds every integer up to here.


class Block:
    """Numbers are in one array, with NaN for any other cell. Those are in `objects`, by column."""

    def __init__(self, names: Sequence[str], count: int) -> None:
        self.names = list(names)
        self.count, self.width = count, len(names)
        self.places = {name: column for column, name in enumerate(names)}
        self.array = np.full((count, self.width), np.nan)
        self.numbers: Any = self.array.data
        self.kinds = np.zeros((count, self.width), np.uint8).data
        self.objects: list[Any] = [None] * self.width
        self.selection: Selection | None = None

    def put_number(self, index: int, column: int, number: float, kind: int) -> None:
        self.numbers[index, column] = number
        self.kinds[index, column] = kind

    def put(self, index: int, column: int, value: Any) -> None:
        """None leaves the cell empty."""
        if type(value) is float:
            self.put_number(index, column, value, FLOAT)
        elif type(value) is bool:
            self.put_number(index, column, value, BOOLEAN)
        elif type(value) is int and abs(value) <= LARGEST_WHOLE:
            self.put_number(index, column, value, WHOLE)
        elif value is not None:
            if self.objects[column] is None:
                self.objects[column] = [None] * self.count
            cython.cast(list, self.objects[column])[index] = value
            self.kinds[index, column] = OTHER

    def put_numbers(self, column: int, values: Any, is_null: Any) -> None:
        """A numpy array of floats, integers or booleans, and a mask of its nulls or None."""
        form = values.dtype.kind
        if form in "iu" and max(int(values.max()), -int(values.min())) > LARGEST_WHOLE:
            self.put_objects(column, values.tolist())
        else:
            self.array[:, column] = values
            np.asarray(self.kinds)[:, column] = {"f": FLOAT, "b": BOOLEAN}.get(form, WHOLE)
        if is_null is not None:
            self.array[is_null, column] = np.nan
            np.asarray(self.kinds)[is_null, column] = NONE

    def put_objects(self, column: int, values: list[Any]) -> None:
        self.objects[column] = values
        for index in range(self.count):
            self.kinds[index, column] = NONE if values[index] is None else OTHER

    def value(self, index: int, column: int) -> Any:
        kind = self.kinds[index, column]
        if kind == FLOAT:
            return self.numbers[index, column]
        if kind == OTHER:
            return cython.cast(list, self.objects[column])[index]
        if kind == WHOLE:
            return cython.cast(cython.longlong, self.numbers[index, column])
        return self.numbers[index, column] != 0 if kind == BOOLEAN else None

    def row(self, index: int) -> BlockRow:
        row = BlockRow.__new__(BlockRow)
        row.block, row.index = self, index
        return row

    def rows(self) -> list[Any]:
        return [self.row(index) for index in range(self.count)]

    def without(self, reserved: frozenset[Any]) -> Selection:
        if self.selection is None or self.selection.reserved is not reserved:
            self.selection = Selection(self, reserved)
        return self.selection


class Selection:
    """The columns of a block that hold features."""

    def __init__(self, block: Block, reserved: frozenset[Any]) -> None:
        source = cython.cast(Block, block)
        self.reserved = reserved
        names = [name for name in source.names if name not in reserved]
        columns = np.array([source.places[name] for name in names], np.intp)
        self.columns = columns.data
        self.blank = dict.fromkeys(names)  # A copy of this has its final size from the start.
        self.table = Table(source.array.take(columns, axis=1), names)
        self.width = len(names) if source.width <= MAX_FIELDS else 0


class BlockRow:
    """Stands for the dict that `record` gives."""

    block: Block
    index: int
    selection: Selection

    def record(self) -> dict[Any, Any]:
        block = self.block
        record = block.places.copy()
        for column in range(block.width):
            if block.kinds[self.index, column] == EMPTY:
                del record[block.names[column]]
            else:
                record[block.names[column]] = block.value(self.index, column)
        return record

    def get(self, name: Any) -> Any:
        """A cell's value, or None where `flatten` would leave none."""
        column = self.block.places.get(name)
        value = None if column is None else self.block.value(self.index, column)
        return None if type(value) is str and not value else value

    def select_features(self, reserved: frozenset[Any]) -> bool:
        """True if it has some, and all are numbers, so that there is nothing to flatten."""
        block, has_number = self.block, False
        selection = self.selection = block.without(reserved)
        for position in range(selection.width):
            column = selection.columns[position]
            if block.kinds[self.index, column] == OTHER:
                return False
            has_number |= block.numbers[self.index, column] == block.numbers[self.index, column]
        return has_number

    def features(self) -> dict[Any, Any]:
        """Those that were selected, without the missing ones."""
        block, features = self.block, self.selection.blank.copy()
        for position in range(self.selection.width):
            column = self.selection.columns[position]
            if block.numbers[self.index, column] == block.numbers[self.index, column]:
                features[block.names[column]] = block.value(self.index, column)
            else:
                del features[block.names[column]]
        return features


def as_record(item: Any) -> Any:
    """A row as its dict. Anything else as it is."""
    return cython.cast(BlockRow, item).record() if type(item) is BlockRow else item


def as_features(features: Any) -> Any:
    return cython.cast(BlockRow, features).features() if type(features) is BlockRow else features
