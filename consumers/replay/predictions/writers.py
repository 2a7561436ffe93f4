"""Predictions as lines of text."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, BinaryIO

import cython
import msgspec

from ..batch import Batch

if not cython.compiled:
    from math import isfinite

    from streamnb.engine import Outcome, encode_prediction
    from streamnb.engine.records import picked

    from .columns import Columns

encode_json = msgspec.json.Encoder().encode
# A spreadsheet runs a cell that starts like this, unless it is just a number.
is_formula = re.compile(r"(?![-+]?\d+([.,]\d+)*([eE][-+]?\d+)?\Z)\s*[-=+@]|[\t\r]").match


class Writer:
    def write(self, outcome: Outcome, batch: Batch, index: int) -> None:
        """The outcome of this record of the batch."""
        raise NotImplementedError

    def flush(self) -> None:
        """Called after each batch."""


class Lines(Writer):
    def __init__(self, file: BinaryIO, ending: bytes) -> None:
        self.file = file
        self.ending = ending
        self.lines: list[bytes] = []

    def flush(self) -> None:
        self.lines.append(b"")
        self.file.write(self.ending.join(self.lines))
        self.lines = []


class JsonLines(Lines):
    def __init__(self, file: BinaryIO, keep: Sequence[str]) -> None:
        Lines.__init__(self, file, b"\n")
        self.keep = tuple(keep)

    def write(self, outcome: Outcome, batch: Batch, index: int) -> None:
        kept = picked(batch.record(index), self.keep) if self.keep else None
        self.lines.append(encode_prediction(outcome, batch.source(index), None, kept))


class Delimited(Lines):
    """Not `csv.writer`, which takes longer over a row's numbers than a model takes to predict."""

    def __init__(self, file: BinaryIO, columns: Columns, delimiter: str) -> None:
        Lines.__init__(self, file, b"\r\n")
        self.columns = columns
        self.delimiter = delimiter.encode()
        self.write_row([name for name, _ in columns.heading])
        self.flush()

    def write(self, outcome: Outcome, batch: Batch, index: int) -> None:
        self.write_row(self.columns.cells(outcome, batch, index, True))

    def write_row(self, cells: list[Any]) -> None:
        parts = [self.spelled(cell) for cell in cells]
        self.lines.append(self.delimiter.join(parts))

    def spelled(self, cell: Any) -> bytes:
        if cell is None:
            return b""
        if type(cell) is list:
            numbers: bytes = encode_json(cell)
            numbers = numbers[1 : len(numbers) - 1]
            return numbers if self.delimiter == b"," else numbers.replace(b",", self.delimiter)
        if type(cell) is float and isfinite(cell):
            return encode_json(cell)
        return as_text(cell if type(cell) is str else str(cell)).encode("utf-8", "backslashreplace")


def as_text(text: str) -> str:
    """A cell that a spreadsheet reads back as this text, whichever separator it splits at."""
    if text and (text[0] in "-=+@" or text[0].isspace()) and is_formula(text):
        text = f"'{text}"
    for character in text:
        if character in '",;\t\r\n':
            return '"' + text.replace('"', '""') + '"'
    return text
