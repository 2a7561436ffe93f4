"""Parquet and Arrow IPC, a few rows at a time."""

from __future__ import annotations

import functools
import itertools
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from streamnb.engine.block import Block

from ..batch import Batch
from .context import ReadContext, Unreadable
from .names import check_label, check_unique

# Each column of a batch has a fixed cost, so a wide table needs many rows too.
ROWS_PER_BATCH, CELLS_PER_BATCH = 4096, 500_000
PER_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}
LISTS = (pa.ListType, pa.LargeListType, pa.FixedSizeListType)


def read_columnar(file: Any, form: str, name: str, reading: ReadContext) -> Iterator[Batch]:
    try:
        yield from batches_of(file, form, name, reading)
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise Unreadable(
            f"{name} is not readable {form.title()} ({error}): write it again"
        ) from None


def batches_of(file: Any, form: str, name: str, reading: ReadContext) -> Iterator[Batch]:
    if form == "parquet":
        # As nanoseconds, Spark's INT96 times would wrap around after the year 2262.
        opened = functools.partial(
            pq.ParquetFile,
            file,
            pre_buffer=False,
            buffer_size=1 << 16,
            coerce_int96_timestamp_unit="us",
        )
        source = opened()
        source = opened(metadata=source.metadata, read_dictionary=coded_columns(source))
        stored = source.schema_arrow.names
    else:
        # Arrow's file format is its stream format, after a mark of eight bytes.
        file.seek(8 if file.read(6) == b"ARROW1" else 0)
        source = pa.ipc.open_stream(file)
        stored = source.schema.names
    # pandas stores an unnamed index as a column.
    stored = [column for column in stored if not column.startswith("__index_level")]
    names = reading.spell(stored)
    check_unique(names, name)
    check_label(names, name, reading)
    wanted = {s: n for s, n in zip(stored, names, strict=True) if n not in reading.settings.ignore}
    size = max(min(ROWS_PER_BATCH, CELLS_PER_BATCH // max(len(wanted), 1)), 1)
    if form == "parquet":
        parts = source.iter_batches(size, columns=list(wanted), use_threads=False)
    else:
        parts = (part.slice(at, size) for part in source for at in range(0, len(part), size))
    first, names = 1, list(wanted.values())
    for rows in parts:
        count = len(rows) if names else 0
        block = Block(names, count)
        for place, column in enumerate(wanted if count else ()):
            fill(block, place, rows.column(column), reading.read_as_missing)
        yield Batch(name, block.rows(), range(first, first + count), "row")
        first += count


def coded_columns(source: Any) -> list[str]:
    """Those of text whose size shows, in every row group, that their values repeat."""
    texts = {field.name for field in source.schema_arrow if field.type == pa.string()}
    paths = [source.schema.column(place).path for place in range(len(source.schema))]
    coded = [place for place, path in enumerate(paths) if path in texts]
    for group in map(source.metadata.row_group, range(source.metadata.num_row_groups)):
        coded = [place for place in coded if is_small(group.column(place))]
    return [paths[place] for place in coded]


def is_small(chunk: Any) -> bool:
    """Two bytes a value, past a header and a short dictionary."""
    return bool(chunk.total_uncompressed_size < 2 * chunk.num_values + 4096)


def fill(block: Block, place: int, column: Any, missing: Counter[str]) -> None:
    column = widened(column)
    kind = column.type
    if pa.types.is_integer(kind) or pa.types.is_float64(kind) or pa.types.is_boolean(kind):
        block.put_numbers(place, *numbers_of(column))
    else:
        block.put_objects(place, values_of(column, missing))


def numbers_of(column: Any) -> tuple[Any, Any]:
    """And a mask of the nulls, or None. `to_numpy` would take a quarter second to load pandas."""
    kind, start, stop = column.type, column.offset, column.offset + len(column)
    valid, data = column.buffers()
    if pa.types.is_boolean(kind):
        values = bits(data, start, stop)
    else:
        values = np.frombuffer(data, str(kind), stop)[start:]
    return values, ~bits(valid, start, stop) if column.null_count else None


def bits(buffer: Any, start: int, stop: int) -> Any:
    packed = np.frombuffer(buffer, np.uint8)[start // 8 : (stop + 7) // 8]
    return np.unpackbits(packed, bitorder="little")[start % 8 :][: stop - start].view(bool)


def widened(column: Any) -> Any:
    """A short float by way of its digits, so that 0.1 stays 0.1, as in the same table as text."""
    if pa.types.is_float32(column.type):
        return column.cast(pa.string()).cast(pa.float64())
    return column


def values_of(column: Any, missing: Counter[str]) -> list[Any]:
    """Plain values, which mean the same at any depth."""
    kind = column.type
    if isinstance(kind, (pa.StructType, pa.MapType, *LISTS)):
        return nested_values(column, missing)
    is_coded = pa.types.is_dictionary(kind) and kind.value_type == pa.string()
    if is_coded and 0 < len(column.dictionary) <= len(column):
        return looked_up(column)
    if pa.types.is_duration(kind):
        counts = column.cast(pa.int64()).to_pylist()
        return [None if n is None else n / PER_SECOND[kind.unit] for n in counts]
    if getattr(kind, "unit", None) == "ns":  # Python's times end at microseconds.
        coarser = pa.timestamp("us", kind.tz) if pa.types.is_timestamp(kind) else pa.time64("us")
        column = column.cast(coarser, safe=False)
    try:
        return widened(column).to_pylist()  # type: ignore[no-any-return]
    except OverflowError:
        return [within_calendar(value, missing) for value in column]


def looked_up(column: Any) -> list[Any]:
    """Each of a few texts becomes one object, which is quicker to make and to find again."""
    codes, is_null = numbers_of(column.indices)
    texts = np.array([*column.dictionary.to_pylist(), None], object)
    codes = codes if is_null is None else np.where(is_null, -1, codes.astype(np.intp))
    return texts.take(codes).tolist()  # type: ignore[no-any-return]


def within_calendar(value: Any, missing: Counter[str]) -> Any:
    """Databases write infinity for a date that has not come, and so is not known."""
    try:
        return value.as_py()
    except OverflowError:
        missing["infinity"] += 1
        return None


def nested_values(column: Any, missing: Counter[str]) -> list[Any]:
    kind = column.type
    present = column.is_valid().to_pylist()
    if isinstance(kind, pa.StructType):
        names = [field.name for field in kind]
        rows = zip(present, *(values_of(part, missing) for part in column.flatten()), strict=True)
        return [dict(zip(names, row, strict=True)) if has else None for has, *row in rows]
    if isinstance(kind, pa.MapType):
        entries = column.cast(pa.list_(pa.struct([kind.key_field, kind.item_field])))
        lists = nested_values(entries, missing)
        return [pairs and dict(pair.values() for pair in pairs) for pairs in lists]
    items = iter(values_of(column.flatten(), missing))
    lengths = column.value_lengths().to_pylist()
    return [None if n is None else list(itertools.islice(items, n)) for n in lengths]
