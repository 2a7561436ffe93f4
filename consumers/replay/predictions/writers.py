"""Predictions as lines of text."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, BinaryIO

import cython
import msgspec

from streamnb.engine.records import ABSENT

from ..batch import Batch

if not cython.compiled:
    from math import isfinite

    from streamnb.engine import Outcome, encode_prediction
    from streamnb.engine.records import find

    from .columns import Columns

encode_json = msgspec.json.Encoder().encode
# A spreadsheet runs a cell that starts like this, unless it is just a number.
is_formula = re.compile(r"(?![-+]?\d+([.,]\d+)*([eE][-+]?\d+)?\Z)\s*[-=+@]|[\t\r]").match


class Writer:
    def write(self, outcome: Outcome, batch: Batch, index: int) -> None:
        """The outcome of this record of the batch."""
        raise NotImplementedError


class JsonLines(Writer):
    def __init__(self, file: BinaryIO, keep: Sequence[str]) -> None:
        self.send = file.write
        self.keep = tuple(keep)

    def write(self, outcome: Outcome, batch: Batch, index: int) -> None:
        kept = None
        if self.keep:
            kept = {}
            for name in self.keep:
                value = find(batch.records[index], name)
                kept[name] = None if value is ABSENT else value
        self.send(encode_prediction(outcome, batch.source(index), None, kept) + b"\n")


class Delimited(Writer):
    """Not `csv.writer`, which takes longer over a row's numbers than a model takes to predict."""

    def __init__(self, file: BinaryIO, columns: Columns, delimiter: str) -> None:
        self.send = file.write
        self.columns = columns
        self.delimiter = delimiter.encode()
        self.write_row([name for name, _ in columns.heading])

    def write(self, outcome: Outcome, batch: Batch, index: int) -> None:
        self.write_row(self.columns.cells(outcome, batch, index, True))

    def write_row(self, cells: list[Any]) -> None:
        parts = [self.spelled(cell) for cell in cells]
        self.send(self.delimiter.join(parts) + b"\r\n")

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
