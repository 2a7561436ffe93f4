"""JSON Lines.

Values reach the engine as they are, so that a replay sees what a worker would have.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from streamnb.engine import decode_record
from streamnb.errors import BadInput

from ..batch import Batch
from .context import ReadContext


def decoded(data: Any) -> Any:
    """The record in a line, or the reason why there is none."""
    try:
        return decode_record(data)
    except BadInput as error:
        return error.with_traceback(None)


def read_lines(blocks: Iterable[list[bytes]], name: str, reading: ReadContext) -> Iterator[Batch]:
    first = 1
    for lines in blocks:
        try:
            batch = Batch(name, list(map(decode_record, lines)), range(first, first + len(lines)))
        except BadInput:
            numbers = [number for number, line in enumerate(lines, first) if not line.isspace()]
            batch = Batch(name, [decoded(lines[number - first]) for number in numbers], numbers)
            reading.passed_over["empty"] += len(lines) - len(numbers)
        first += len(lines)
        yield batch
