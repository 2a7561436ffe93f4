"""CSV and TSV, as people and spreadsheets save them."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from streamnb.engine.block import BlockRow
from streamnb.errors import BadInput

from ..batch import Batch
from .cells import TOTALS, Layout
from .columns import plan_columns
from .context import ReadContext, Unreadable
from .header import Header, find_header, tidy
from .names import column_names
from .numbers import is_number
from .rows import SHEET, Row, decoded_lines, split_rows

# The layout, and what each column holds, are decided from this much of the start.
SAMPLE_LINES = 2000
SAMPLE_CHARACTERS = 1 << 21


def read_table(blocks: Iterator[list[bytes]], name: str, reading: ReadContext) -> Iterator[Batch]:
    texts = map(decoded_lines, blocks)
    start: list[str] = []
    for lines in texts:
        start += lines
        if len(start) >= SAMPLE_LINES or sum(map(len, start)) > SAMPLE_CHARACTERS:
            break
    if not any(line.strip() for line in start):
        return
    header = find_header(start[:SAMPLE_LINES], name, reading)
    body = itertools.chain([start[header.last_line :]], texts)
    blocks_of_rows = split_rows(body, header.dialect, header.last_line + 1, whole_from=1)
    yield from read_rows(blocks_of_rows, header, name, reading)


def read_rows(
    blocks: Iterator[tuple[list[Row], list[int]]], header: Header, name: str, reading: ReadContext
) -> Iterator[Batch]:
    """The rows below a header. The first block is the sample."""
    table = Table(name, header, reading)
    rows, numbers = next(blocks, ([], []))
    table.plan(rows, numbers)
    yield table.batch(rows, numbers)
    yield from itertools.starmap(table.batch, blocks)


class Table:
    def __init__(self, file: str, header: Header, reading: ReadContext) -> None:
        self.file = file
        self.header = header
        self.reading = reading
        self.names = column_names(header, file, reading)
        self.places = {name: place for place, name in enumerate(self.names)}
        self.counts_first = False  # whether the first column holds numbers or dates
        self.unit = "row" if header.dialect is SHEET else "line"
        reading.passed_over["above the header"] += (header.line or header.last_line + 1) - 1
        if not header.is_first:
            reading.notice(
                f"{file}: the header is taken to be {self.unit} {header.line}, and what is above "
                "it was passed over. --header-line names another"
            )
        if header.has_row_names:
            reading.notice(
                f"{file}: the header is one name short, so the first column was left out as the "
                "names of the rows"
            )

    def plan(self, rows: list[Row], numbers: list[int]) -> None:
        reading = self.reading
        firsts = [row[0] for row in rows[:20] if isinstance(row, list) and row and row[0]]
        self.counts_first = 2 * sum(cell[0].isdigit() for cell in firsts) > len(firsts)
        fitted = [self.fitted(row) for row in rows[:SAMPLE_LINES]]
        sample = [row for row in fitted if isinstance(row, list)]
        if len(sample) > 1 and self.is_units(sample[0], sample[1], reading.settings.label):
            index = fitted.index(sample.pop(0))
            place = f"{self.file}, {self.unit} {numbers[index]}"
            reading.notice(f"{place} was passed over as a row of units")
            reading.passed_over["of units"] += 1
            del rows[index], numbers[index]
        try:
            columns = plan_columns(self.names, sample, self.header.dialect.delimiter, reading)
        except Unreadable as error:
            raise Unreadable(f"{self.file}: {error}") from None
        self.layout = Layout(columns, self.header.cells[0], self.header.dialect, self.fitted)

    def is_units(self, row: list[str], below: list[str], label: str) -> bool:
        """A row with no label and no number, that has text above numbers."""
        if label in self.names and row[self.names.index(label)].strip() not in ("", "-"):
            return False
        cells = [cell.strip() for cell in row]
        return not any(map(is_number, cells)) and any(
            cell and is_number(value.strip()) for cell, value in zip(cells, below, strict=True)
        )

    def is_total(self, row: list[str]) -> bool:
        """Sums under a word that cannot be a value of the first column, or beside no label."""
        if row[0] not in TOTALS or not all(is_number(c.strip()) for c in row[1:] if c.strip()):
            return False
        label = dict(zip(self.names, row, strict=False)).get(self.reading.settings.label)
        return self.counts_first or label == ""

    def fitted(self, row: Row) -> Row | str:
        """The row at the header's width, why it is not, or what it is if it holds no record."""
        if isinstance(row, BadInput):
            return row
        width = len(self.names)
        text = "".join(row).strip(" \t\r\n\xa0\x1a")
        if not text:
            return "empty"
        if "---" in text and not text.strip("-+: "):  # as Markdown and psql underline a header
            return "of dashes"
        if tidy(row[0]) == self.header.cells[0] and list(map(tidy, row)) == self.header.cells:
            return "repeating the header"  # Files that were joined end to end.
        if len(row) == 1 < width and row[0].startswith(("#", "```")):
            return "of comment"
        if self.is_total(row):
            return "of totals"
        if len(row) > width and "".join(row[width:]).strip():
            return BadInput(
                f"the row has {len(row)} values for {width} columns: put quotes around "
                f"any value that holds {self.header.dialect.delimiter!r}"
            )
        if any(self.header.cells[len(row) :]):
            return BadInput(f"the row has {len(row)} values for {width} columns: add the rest")
        return (row + [""] * width)[:width]

    def batch(self, rows: list[Any], numbers: Sequence[int]) -> Batch:
        split = self.header.dialect.split if rows and type(rows[0]) is str else None
        items = self.layout.items(rows)
        if set(map(type, items)) != {BlockRow}:
            for item, number in zip(items, numbers, strict=True):
                if isinstance(item, Unreadable):
                    raise Unreadable(f"{self.file}, {self.unit} {number}: {item}")
                if isinstance(item, str):
                    self.reading.passed_over[item] += 1
            kept = [index for index, item in enumerate(items) if not isinstance(item, str)]
            items, numbers = [items[i] for i in kept], [numbers[i] for i in kept]
            rows = [rows[i] for i in kept]
        columns = self.places
        return Batch(self.file, items, numbers, self.unit, rows=rows, columns=columns, split=split)
