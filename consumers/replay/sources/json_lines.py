"""JSON Lines.

Values reach the engine as they are, so that a replay sees what a worker would have. Most logs
repeat one flat set of fields. Their lines are decoded straight into a block, with no dict for each.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import cython
import msgspec

from streamnb.engine import MAX_RECORD_BYTES, decode_record
from streamnb.errors import BadInput

from ...codecs.envelopes import ENVELOPE_MARKS
from ..batch import Batch
from .context import ReadContext

if not cython.compiled:
    from streamnb.engine.block import Block

SAMPLED_LINES = 5
# Past this many, making the decoder takes long, and so does a line with its fields in disorder.
MOST_COLUMNS = 2000
UNSET, values_of = msgspec.UNSET, msgspec.structs.astuple


def decoded(data: Any) -> Any:
    """The record in a line, or the reason why there is none."""
    try:
        return decode_record(data)
    except BadInput as error:
        return error.with_traceback(None)


def read_lines(blocks: Iterable[list[bytes]], name: str, reading: ReadContext) -> Iterator[Batch]:
    first = 1
    names: tuple[str, ...] = ()
    for lines in blocks:
        numbers: Any = range(first, first + len(lines))
        if any(map(bytes.isspace, lines)):
            numbers = [number for number, line in enumerate(lines, first) if not line.isspace()]
            reading.passed_over["empty"] += len(lines) - len(numbers)
        filled = lines if len(numbers) == len(lines) else [lines[n - first] for n in numbers]
        first += len(lines)
        names = columns_of(filled, names)
        yield Batch(name, rows_of(filled, names) if names else list(map(decoded, filled)), numbers)


def columns_of(lines: list[bytes], earlier: tuple[str, ...]) -> tuple[str, ...]:
    """The fields of a few of the lines, if most of those are flat and alike. Otherwise none."""
    if len(lines) < 2 * SAMPLED_LINES:
        return ()
    step = len(lines) // SAMPLED_LINES
    flat = list(filter(is_flat, map(decoded, lines[: step * SAMPLED_LINES : step])))
    widest = sum(map(len, lines)) // len(lines)  # so that a block has no more cells than bytes
    for names in (earlier, *sorted(map(tuple, flat), key=len, reverse=True)):
        fitting = sum(map(functools.partial(fits, names), flat))
        if 2 * fitting > SAMPLED_LINES and len(names) <= widest and decoder_of(names):
            return names
    return ()


def is_flat(record: Any) -> bool:
    if type(record) is not dict or not ENVELOPE_MARKS.isdisjoint(record):
        return False
    return len(record) <= MOST_COLUMNS and {list, dict}.isdisjoint(map(type, record.values()))


def fits(names: tuple[str, ...], record: dict[str, Any]) -> bool:
    """It has at least half of these fields, in their order, and no other."""
    rest = iter(names)
    for name in record:
        if name not in rest:
            return False
    return 2 * len(record) >= len(names)


@functools.lru_cache(8)
def decoder_of(names: tuple[str, ...]) -> Callable[[bytes], Any] | None:
    """None for names that msgspec does not take, such as one with a quote."""
    spellings = {f"column_{place}": name for place, name in enumerate(names)}
    fields = [(column, Any, UNSET) for column in spellings]
    try:
        row = msgspec.defstruct(
            "Row", fields, rename=spellings, forbid_unknown_fields=True, gc=False
        )
    except ValueError:
        return None
    return msgspec.json.Decoder(row).decode


def rows_of(lines: list[bytes], names: tuple[str, ...]) -> list[Any]:
    """A line with other fields, or with a fault, is read by itself."""
    decode: Any = decoder_of(names)
    block, items = Block(names, len(lines)), []
    for index in range(len(lines)):
        line = lines[index]
        try:
            values = values_of(decode(line)) if len(line) <= MAX_RECORD_BYTES else None
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            values = None
        if values is None:
            items.append(decoded(line))
            continue
        for column in range(len(values)):
            if values[column] is not UNSET:
                block.put(index, column, values[column])
        items.append(block.row(index))
    return items
