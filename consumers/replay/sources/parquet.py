"""Parquet, a few rows at a time."""

from __future__ import annotations

import io
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ..batch import Batch
from .header import check_label
from .reading import Reading, Unreadable

CELLS_PER_BATCH = 20_000


def read_parquet(
    stream: Any, chunks: Iterable[bytes], name: str, reading: Reading
) -> Iterator[Batch]:
    with ExitStack() as stack:
        if not (isinstance(stream, io.BufferedReader) and stream.seekable()):
            # The index is at the end of the file.
            stream = stack.enter_context(tempfile.TemporaryFile())
            stream.writelines(chunks)
        try:
            file = pq.ParquetFile(stream, pre_buffer=False, buffer_size=1 << 16)
            yield from batches_of(file, name, reading)
        except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
            raise Unreadable(f"{name} is not readable Parquet ({error}): write it again") from None


def batches_of(file: Any, name: str, reading: Reading) -> Iterator[Batch]:
    # pandas stores an unnamed index as a column.
    stored = [
        column for column in file.schema_arrow.names if not column.startswith("__index_level")
    ]
    names = reading.spell(stored)
    check_label(names, name, reading)
    first = 1
    size = max(CELLS_PER_BATCH // max(len(names), 1), 1)
    for rows in file.iter_batches(size, columns=stored, use_threads=False):
        columns = [values_of(column) for column in rows.columns]
        records = [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]
        yield Batch(name, records, range(first, first + len(records)), "row")
        first += len(records)


def values_of(column: Any) -> list[Any]:
    kind = column.type
    if pa.types.is_float32(kind):
        # By way of its digits, so that 0.1 stays 0.1 and equals the same table as text.
        column = column.cast(pa.string()).cast(pa.float64())
    elif pa.types.is_timestamp(kind):
        column = column.cast(pa.timestamp("us", kind.tz), safe=False)
    elif pa.types.is_duration(kind):
        per_second = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}[kind.unit]
        return [None if n is None else n / per_second for n in column.cast(pa.int64()).to_pylist()]
    values: list[Any] = column.to_pylist(maps_as_pydicts="lossy" if kind.num_fields else None)
    return values
