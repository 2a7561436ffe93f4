"""Turns a row of text cells into a record."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from typing import Any
from unicodedata import normalize

import cython

from streamnb.errors import BadInput, StreamnbError, show

# Up to here a float holds every integer and power of ten, so their quotient is rounded rightly.
EXACT_DIGITS = 15
TOTALS = frozenset(["Total", "TOTAL", "Totals", "Total:", "Grand Total", "Grand total", "Sum"])
has_stray_byte = re.compile("[\udc80-\udcff]").search
is_exponent = re.compile(r"[eE][-+]?[0-9]+").fullmatch


class Column:
    """How to read one column. A cell that `spellings` maps to None is missing."""

    def __init__(
        self,
        name: str,
        spellings: dict[str, Any],
        convert: Callable[[str], Any] | None = None,
        is_number: bool = False,
    ) -> None:
        self.name = name
        self.spellings = spellings
        self.convert = convert
        self.is_number = is_number
        self.mark = "."  # the decimal mark; a space while it is not known
        self.padded = False  # whether 007 is the number 7, and not a code
        self.missing: Counter[str] = Counter()  # by spelling, but for empty cells

    def read(self, cell: str) -> Any:
        if self.is_number:
            number = plain_number(cell, self.mark, self.padded)
            if number is not None:
                return number
        text = cell.strip()
        if not text.isascii():
            if has_stray_byte(text):
                raise BadInput(
                    f"column {show(self.name)} is not valid UTF-8: "
                    "give the file's --encoding, such as cp1252"
                )
            text = normalize("NFC", text)
        value = self.spellings.get(text, text)
        if value is None and text:
            self.missing[text] += 1
        return value if value is not text or self.convert is None else self.convert(text)


def plain_number(text: str, mark: str, padded: bool) -> Any:
    """The int or float in a cell of digits, sign, decimal mark and exponent. Otherwise None."""
    if not text:
        return None
    first = text[0]
    start = 1 if first in "+-" else 0
    digits, whole, scale, has_mark = 0, 0.0, 1.0, False
    for index in range(start, len(text)):
        character = text[index]
        if "0" <= character <= "9":
            whole = whole * 10 + (ord(character) - 48)
            digits += 1
            if has_mark:
                scale *= 10
        elif character == mark and mark != " " and not has_mark:
            has_mark = True
        elif has_mark and digits > 0 and character in "eE" and is_exponent(text, index):
            return float(text.replace(",", "."))
        else:
            return None
    if digits == 0 or digits > 400:
        return None
    if has_mark:
        if digits > EXACT_DIGITS:
            return float(text if mark == "." else text.replace(",", "."))
        return -whole / scale if first == "-" else whole / scale
    if digits > 1 and text[start] == "0" and not padded:
        return None
    if digits > EXACT_DIGITS:
        return int(text)
    integer = cython.cast(cython.longlong, whole)
    return -integer if first == "-" else integer


def not_plain(cells: list[str]) -> list[str]:
    return [cell for cell in cells if plain_number(cell, ".", False) is None]


class Layout:
    """A table's columns, with None for each one that is left out."""

    def __init__(self, columns: list[Any], first_name: str, fit: Callable[[Any], Any]) -> None:
        self.columns = columns
        self.first_name = first_name
        self.fit = fit
        # A copy of this has its final size from the start.
        self.blank = dict.fromkeys([column.name for column in columns if column is not None])

    def records(self, rows: list[Any]) -> list[Any]:
        """For each row its record, its error, or the word of `fit` for one that holds none."""
        records = []
        for row in rows:
            if not self.is_ordinary(row):
                row = self.fit(row)
            try:
                records.append(self.record(row) if type(row) is list else row)
            except StreamnbError as error:
                records.append(error.with_traceback(None))
        return records

    def is_ordinary(self, row: Any) -> bool:
        """Most rows show by their width and first cell that they hold a record."""
        if type(row) is not list or len(row) != len(self.columns):
            return False
        cell = row[0]
        if len(cell) == 0 or not " " < cell[0] < "\xa0" or cell == self.first_name:
            return False
        if cell[0] in "-:":
            return len(cell) < 3 or cell[1] != "-"
        return cell[0] not in "GST" or cell not in TOTALS

    def record(self, cells: list[str]) -> dict[str, Any]:
        record = self.blank.copy()
        for index in range(len(self.columns)):
            column = self.columns[index]
            if column is not None:
                value = column.read(cells[index])
                if value is None:
                    del record[column.name]
                else:
                    record[column.name] = value
        return record
