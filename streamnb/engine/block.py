"""Rows of a table as arrays, which an engine takes with no dict for each."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import cython
import numpy as np

from ..errors import BadInput
from ..limits import MAX_FIELDS
from ..models.batch.table import Table
from ..stats.hashing import all_fit_floats

if not cython.compiled:
    from ..flatten import scalar
    from ..stats.hashing import fits_float
    from .times import looks_like_time, respelled_time

    # What a cell holds. A record has no field for an empty cell, and None for a null.
    EMPTY, NONE, FLOAT, WHOLE, OTHER = range(5)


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
        if type(value) is float:
            self.put_number(index, column, value, FLOAT)
        elif type(value) is int and fits_float(value):
            self.put_number(index, column, cython.cast(cython.longlong, value), WHOLE)
        elif value is None:
            self.kinds[index, column] = NONE
        else:
            if self.objects[column] is None:
                self.objects[column] = [None] * self.count
            cython.cast(list, self.objects[column])[index] = value
            self.kinds[index, column] = OTHER

    def put_numbers(self, column: int, values: Any, is_null: Any) -> None:
        """A numpy array of floats, integers or booleans, and a mask of its nulls or None."""
        form = values.dtype.kind
        if form == "f" or (form in "iu" and all_fit_floats(values)):
            self.array[:, column] = values
            np.asarray(self.kinds)[:, column] = FLOAT if form == "f" else WHOLE
        else:
            self.put_objects(column, values.tolist())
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
        return cython.cast(cython.longlong, self.numbers[index, column]) if kind == WHOLE else None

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
    """The columns of a block that hold features, with each value as `flatten` would leave it.

    `table` has them sorted by name, as a model numbers its fields. `places` gives their columns in
    it, in the block's own order. A row `is_nested` if it needs more fields than it has columns.
    """

    def __init__(self, block: Block, reserved: frozenset[Any]) -> None:
        source = cython.cast(Block, block)
        self.reserved = reserved
        names = [name for name in source.names if name not in reserved]
        self.blank = dict.fromkeys(names)  # A copy of this has its final size from the start.
        self.width = len(names) if source.width <= MAX_FIELDS else 0
        self.is_nested = np.zeros(source.count, np.uint8).data
        self.columns = np.array([source.places[name] for name in names], np.intp).data
        in_order = sorted(names)
        columns = [source.places[name] for name in in_order]
        self.places = np.argsort(columns).data
        objects = [self.flat_values(source, column) for column in columns]
        self.table = Table(source.array.take(columns, axis=1), in_order, objects)

    def flat_values(self, block: Block, column: int) -> list[Any] | None:
        """None for a column of numbers alone."""
        if block.objects[column] is None:
            return None
        values = []
        for index in range(block.count):
            value = block.value(index, column)
            if type(value) is list or type(value) is dict:
                self.is_nested[index] = True
            elif type(value) is not str:
                try:
                    value = scalar(value, None)
                except BadInput:
                    self.is_nested[index] = True
            if type(value) is str:
                value = respelled_time(value) if looks_like_time(value) else value or None
            values.append(value)
        return values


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

    def cell(self, name: Any, default: Any) -> Any:
        """As its dict's `get`."""
        column = self.block.places.get(name)
        if column is None or self.block.kinds[self.index, column] == EMPTY:
            return default
        return self.block.value(self.index, column)

    def get(self, name: Any) -> Any:
        """A cell's value, or None where `flatten` would leave none."""
        value = self.cell(name, None)
        return None if type(value) is str and not value else value

    def select_features(self, reserved: frozenset[Any]) -> bool:
        """True if it has some, and none is nested."""
        selection = self.selection = self.block.without(reserved)
        for position in range(0 if selection.is_nested[self.index] else selection.width):
            if self.feature(position) is not None:
                return True
        return False

    def feature(self, position: int) -> Any:
        """One of those that were selected, or None if it is missing."""
        selection = self.selection
        values = selection.table.objects[selection.places[position]]
        if values is not None:
            return cython.cast(list, values)[self.index]
        column = selection.columns[position]
        if self.block.numbers[self.index, column] != self.block.numbers[self.index, column]:
            return None
        return self.block.value(self.index, column)

    def features(self) -> dict[Any, Any]:
        features = self.selection.blank.copy()
        for position in range(self.selection.width):
            name, value = self.block.names[self.selection.columns[position]], self.feature(position)
            if value is None:
                del features[name]
            else:
                features[name] = value
        return features


def as_record(item: Any) -> Any:
    """A row as its dict. Anything else as it is."""
    return cython.cast(BlockRow, item).record() if type(item) is BlockRow else item


def as_features(features: Any) -> Any:
    return cython.cast(BlockRow, features).features() if type(features) is BlockRow else features
