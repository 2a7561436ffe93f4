"""Predictions as Parquet.

A copied column's type is known only at the end: whole numbers may give way to fractions, or to
text. So the rows wait in a temporary file, in groups that each have their own types.
"""

from __future__ import annotations

import tempfile
from typing import Any, BinaryIO, Self

import cython
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ..batch import Batch

if not cython.compiled:
    from streamnb.engine import Outcome

    from .columns import Columns
    from .writers import Writer

CELLS_PER_GROUP = 400_000
NAN = float("nan")
REPEATING = ("prediction", "label", "class_", "reason")  # columns with few distinct values
TYPES: dict[Any, Any] = {str: pa.string(), float: pa.float64(), int: pa.int64(), None: pa.null()}


class Parquet(Writer):
    def __init__(self, file: BinaryIO, columns: Columns) -> None:
        self.file = file
        self.columns = columns
        self.names = [name for name, _ in columns.heading]
        self.types = [TYPES[kind] for _, kind in columns.heading]
        self.group_size = CELLS_PER_GROUP // len(self.names) + 1
        self.groups = 0
        # A row for each column of probabilities.
        self.numbers: Any = np.empty((self.types.count(pa.float64()), self.group_size)).data
        self.start_group()

    def __enter__(self) -> Self:
        self.spool = tempfile.TemporaryFile()
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        with self.spool:
            if failure is None:
                self.finish()

    def write(self, outcome: Outcome, batch: Batch, index: int) -> None:
        column = place = 0
        for cell in self.columns.cells(outcome, batch, index, False):
            if type(cell) is list:
                for number in cython.cast(list, cell):
                    self.numbers[place, self.size] = number
                    place += 1
                column += len(cell)
                continue
            if self.values[column] is None:
                self.numbers[place, self.size] = NAN if cell is None else cell
                place += 1
            else:
                cython.cast(list, self.values[column]).append(cell)
            column += 1
        self.size += 1
        if self.size == self.group_size:
            self.set_aside()

    def start_group(self) -> None:
        self.size = 0
        self.values: list[Any] = [None if kind is float else [] for _, kind in self.columns.heading]

    def set_aside(self) -> None:
        numbers = iter(np.asarray(self.numbers)[:, : self.size])
        arrays = [floats(next(numbers)) if each is None else inferred(each) for each in self.values]
        self.types = [common(t, array.type) for t, array in zip(self.types, arrays, strict=True)]
        group = pa.record_batch(arrays, self.names)
        with pa.ipc.new_stream(self.spool, group.schema) as stream:
            stream.write(group)
        self.groups += 1
        self.start_group()

    def finish(self) -> None:
        if self.size:
            self.set_aside()
        types = [pa.string() if kind == pa.null() else kind for kind in self.types]
        schema = pa.schema(zip(self.names, types, strict=True))
        self.spool.seek(0)
        classes = [name for name in self.names if name.startswith(REPEATING)]
        with pq.ParquetWriter(self.file, schema, use_dictionary=classes) as table:
            for _ in range(self.groups):
                group = pa.ipc.open_stream(self.spool).read_all()
                columns = [as_type(group.column(at), kind) for at, kind in enumerate(types)]
                table.write_table(pa.Table.from_arrays(columns, schema=schema))


# The usual columns are built from buffers, since `pa.array` takes a quarter second to load pandas.
def from_buffers(kind: Any, is_valid: Any, *buffers: Any) -> Any:
    parts = [np.packbits(is_valid, bitorder="little"), *buffers]
    return pa.Array.from_buffers(kind, len(is_valid), [pa.py_buffer(part) for part in parts])


def floats(values: Any) -> Any:
    return from_buffers(pa.float64(), values == values, values)


def texts(values: list[Any]) -> Any:
    """None unless each value is text or None."""
    ends: Any = np.zeros(len(values) + 1, np.int32).data
    is_valid: Any = np.zeros(len(values), np.uint8).data
    present, end = [], 0
    for index in range(len(values)):
        if values[index] is not None:
            if type(values[index]) is not str:
                return None
            text = values[index]
            present.append(text)
            end += len(text) if text.isascii() else len(text.encode())
            is_valid[index] = 1
        ends[index + 1] = end
    if not present:
        return pa.nulls(len(values))
    content = "".join(present).encode()
    return from_buffers(pa.string(), np.asarray(is_valid), np.asarray(ends), content)


def inferred(values: list[Any]) -> Any:
    if (column := texts(values)) is not None:
        return column
    try:
        if set(map(type, values)) == {int}:
            whole = np.array(values, np.int64)
            return from_buffers(pa.int64(), np.ones(len(values), bool), whole)
        return pa.array(values)
    except (pa.ArrowException, OverflowError):
        return texts([None if value is None else str(value) for value in values])


def as_type(column: Any, kind: Any) -> Any:
    if column.type == pa.null():
        return pa.nulls(len(column), kind)
    return column if column.type == kind else column.cast(kind, safe=False)


def common(one: Any, other: Any) -> Any:
    try:
        schemas = [pa.schema([("", kind)]) for kind in (one, other)]
        return pa.unify_schemas(schemas, promote_options="permissive").types[0]
    except pa.ArrowException:
        return pa.string()
