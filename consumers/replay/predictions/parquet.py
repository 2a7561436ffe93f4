"""Predictions as Parquet.

A copied column's type is known only at the end: whole numbers may give way to fractions, or to
text. So the rows wait in a temporary file, in groups that each have their own types.
"""

from __future__ import annotations

import tempfile
from typing import Any, BinaryIO, Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from streamnb.engine import Outcome

from ..batch import Batch
from .columns import Columns
from .writers import Writer

CELLS_PER_GROUP = 400_000
TYPES: dict[Any, Any] = {str: pa.string(), float: pa.float64(), int: pa.int64(), None: pa.null()}


class Parquet(Writer):
    def __init__(self, file: BinaryIO, columns: Columns) -> None:
        self.file = file
        self.columns = columns
        self.names = [name for name, _ in columns.heading]
        self.types = [TYPES[kind] for _, kind in columns.heading]
        self.rows: list[list[Any]] = []
        self.group_size = CELLS_PER_GROUP // len(self.names) + 1
        self.groups = 0

    def __enter__(self) -> Self:
        self.spool = tempfile.TemporaryFile()
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        with self.spool:
            if failure is None:
                self.finish()

    def write(self, outcome: Outcome, batch: Batch, index: int) -> None:
        self.rows.append(self.columns.cells(outcome, batch, index, False))
        if len(self.rows) == self.group_size:
            self.set_aside()

    def set_aside(self) -> None:
        arrays = []
        for values, (_, kind) in zip(self.by_column(), self.columns.heading, strict=True):
            arrays.append(inferred(values) if kind is None else pa.array(values, TYPES[kind]))
        self.types = [common(t, array.type) for t, array in zip(self.types, arrays, strict=True)]
        group = pa.record_batch(arrays, self.names)
        with pa.ipc.new_stream(self.spool, group.schema) as stream:
            stream.write(group)
        self.rows, self.groups = [], self.groups + 1

    def by_column(self) -> list[Any]:
        rows = self.rows
        if len(set(map(len, rows))) > 1:
            rows = [
                [v for cell in row for v in (cell if type(cell) is list else [cell])]
                for row in rows
            ]
        columns: list[Any] = []
        for values in zip(*rows, strict=True):
            columns.extend(np.array(values).T.copy() if type(values[0]) is list else [values])
        return columns

    def finish(self) -> None:
        if self.rows:
            self.set_aside()
        types = [pa.string() if kind == pa.null() else kind for kind in self.types]
        schema = pa.schema(zip(self.names, types, strict=True))
        self.spool.seek(0)
        repeating = [field.name for field in schema if field.type != pa.float64()]
        with pq.ParquetWriter(self.file, schema, use_dictionary=repeating) as table:
            for _ in range(self.groups):
                table.write_table(pa.ipc.open_stream(self.spool).read_all().cast(schema, False))


def inferred(values: Any) -> Any:
    try:
        return pa.array(values)
    except (pa.ArrowException, OverflowError):
        return pa.array([None if value is None else str(value) for value in values], pa.string())


def common(one: Any, other: Any) -> Any:
    try:
        schemas = [pa.schema([("", kind)]) for kind in (one, other)]
        return pa.unify_schemas(schemas, promote_options="permissive").types[0]
    except pa.ArrowException:
        return pa.string()
