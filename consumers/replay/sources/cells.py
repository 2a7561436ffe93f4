"""Turns rows of text cells into a block of values."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from typing import Any
from unicodedata import normalize

import cython
import msgspec
import numpy as np

from streamnb.errors import BadInput, StreamnbError, show

from .rows import Dialect

if not cython.compiled:
    from streamnb.engine.block import EMPTY, FLOAT, OTHER, WHOLE, Block

# Up to here a float holds every integer and power of ten, so their quotient is rounded rightly.
EXACT_DIGITS = 15
TOTALS = frozenset(["Total", "TOTAL", "Totals", "Total:", "Grand Total", "Grand total", "Sum"])
has_stray_byte = re.compile("[\udc80-\udcff]").search
is_like_number = re.compile(r"[-+0-9.,eE]*[0-9][-+0-9.,eE]*").fullmatch
json_float = msgspec.json.Decoder(float).decode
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
        # `--missing -999` must be looked up before it is read as a number.
        gaps = (each for each, value in spellings.items() if value is None)
        self.is_scanned = is_number and not any(map(is_like_number, gaps))
        self.mark = "."  # the decimal mark; a space while it is not known
        self.place = 0  # among the columns that are not left out
        self.padded = False  # whether 007 is the number 7, and not a code
        self.missing: Counter[str] = Counter()  # by spelling, but for empty cells

    def read(self, cell: str) -> Any:
        """Any cell that a `Scanner` has not read."""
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


class Scanner:
    """Reads a number of digits, sign, decimal mark and exponent where it stands in a text."""

    value: float
    exact: Any  # an integer that is too long for `value`

    @cython.boundscheck(False)
    def scan(self, text: str, start: int, stop: int, mark: str, padded: bool) -> int:
        """FLOAT or WHOLE for one in `value`, OTHER for one in `exact`, and EMPTY for none."""
        if start == stop:
            return EMPTY
        first = text[start]
        begin = start + 1 if first in "+-" else start
        digits, whole, scale, has_mark = 0, 0.0, 1.0, False
        for index in range(begin, stop):
            character = text[index]
            if "0" <= character <= "9":
                whole = whole * 10 + (ord(character) - 48)
                digits += 1
                if has_mark:
                    scale *= 10
            elif character == mark and mark != " " and not has_mark:
                has_mark = True
            elif has_mark and digits > 0 and character in "eE" and is_exponent(text, index, stop):
                return self.scan_long(text[start:stop], mark)
            else:
                return EMPTY
        if digits == 0 or digits > 400:
            return EMPTY
        if has_mark:
            if digits > EXACT_DIGITS:
                return self.scan_long(text[start:stop], mark)
            self.value = -whole / scale if first == "-" else whole / scale
            return FLOAT
        if digits > 1 and text[begin] == "0" and not padded:
            return EMPTY
        if digits > EXACT_DIGITS:
            self.exact = int(text[start:stop])
            return OTHER
        self.value = -whole if first == "-" and whole > 0 else whole
        return WHOLE

    def scan_long(self, text: str, mark: str) -> int:
        text = text if mark == "." else text.replace(",", ".")
        try:
            self.value = json_float(text)  # Three times as fast as `float` on 17 digits.
        except msgspec.DecodeError:  # JSON has no +1.5 and no .5
            self.value = float(text)
        return FLOAT


def plain_number(text: str, mark: str, padded: bool) -> Any:
    """The int or float that a `Scanner` finds. Otherwise None."""
    scanner = Scanner.__new__(Scanner)
    kind = scanner.scan(text, 0, len(text), mark, padded)
    if kind == WHOLE:
        return cython.cast(cython.longlong, scanner.value)
    return scanner.value if kind == FLOAT else scanner.exact if kind == OTHER else None


def not_plain(cells: list[str]) -> list[str]:
    return [cell for cell in cells if plain_number(cell, ".", False) is None]


class Layout:
    """A table's columns, with None for each one that is left out."""

    def __init__(
        self, columns: list[Any], first_name: str, dialect: Dialect, fit: Callable[[Any], Any]
    ) -> None:
        self.columns = columns
        self.first_name = first_name
        self.dialect = dialect
        self.delimiter = (dialect.delimiter or " ")[0]
        self.fit = fit
        self.scanner = Scanner()
        self.ends = np.zeros(len(columns), np.intp).data
        kept = [column for column in columns if column is not None]
        self.names = [column.name for column in kept]
        for place, column in enumerate(kept):
            column.place = place

    def items(self, rows: list[Any]) -> list[Any]:
        """For each row its place in a block, its error, or the word of `fit` if it holds no record.

        A row is a list of cells, or a plain line.
        """
        block, items = Block(self.names, len(rows)), []
        for index in range(len(rows)):
            try:
                items.append(self.item(block, index, rows[index]))
            except StreamnbError as error:
                items.append(error.with_traceback(None))
        return items

    def item(self, block: Block, index: int, row: Any) -> Any:
        if type(row) is str:
            line = row
            if self.find_ends(line) and self.is_ordinary(line[: self.ends[0]]):
                start = 0
                for place in range(len(self.columns)):
                    stop = self.ends[place]
                    while start < stop and line[start] == " ":  # as the dialect skips them
                        start += 1
                    if self.columns[place] is not None:
                        self.put(block, index, self.columns[place], line, start, stop)
                    start = stop + 1
                return block.row(index)
            (row,) = self.dialect.split([line])
        if type(row) is not list or len(row) != len(self.columns) or not self.is_ordinary(row[0]):
            row = self.fit(row)
            if type(row) is not list:
                return row
        cells = row
        for place in range(len(self.columns)):
            cell = cells[place]
            if self.columns[place] is not None:
                self.put(block, index, self.columns[place], cell, 0, len(cell))
        return block.row(index)

    @cython.boundscheck(False)
    def find_ends(self, line: str) -> bool:
        """Where each of a line's cells ends. False unless it has one for each column."""
        last, stop, found = len(self.columns) - 1, len(line), 0
        while stop > 0 and line[stop - 1] in "\r\n":
            stop -= 1
        delimiter = self.delimiter
        for position in range(stop):
            # Without a branch, which the processor could not foresee.
            self.ends[min(found, last)] = position
            found += line[position] == delimiter
        self.ends[last] = stop
        return found == last

    def is_ordinary(self, cell: str) -> bool:
        """Most rows show by their first cell that they hold a record."""
        if len(cell) == 0 or not " " < cell[0] < "\xa0" or cell == self.first_name:
            return False
        if cell[0] in "-:":
            return len(cell) < 3 or cell[1] != "-"
        return cell[0] not in "GST" or cell not in TOTALS

    def put(
        self, block: Block, index: int, column: Column, text: str, start: int, stop: int
    ) -> None:
        kind = EMPTY
        if column.is_scanned:
            kind = self.scanner.scan(text, start, stop, column.mark, column.padded)
        if kind == EMPTY:
            value = column.read(text[start:stop])
            if value is not None:
                block.put(index, column.place, value)
        elif kind == OTHER:
            block.put(index, column.place, self.scanner.exact)
        else:
            block.put_number(index, column.place, self.scanner.value, kind)
