"""A sheet of a workbook. Its cells are read as those of the CSV file that it would save."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook

from streamnb.dates import in_iso
from streamnb.errors import show

from ..batch import Batch
from .context import ReadContext, Unreadable
from .header import LINES_SEARCHED, header_among
from .rows import SHEET, Row
from .table import SAMPLE_LINES, read_rows


def read_workbook(file: Any, name: str, reading: ReadContext) -> Iterator[Batch]:
    try:
        sheet = chosen_sheet(CalamineWorkbook.from_filelike(file), name, reading.sheet)
    except CalamineError as error:
        raise Unreadable(f"{name} is not a readable workbook ({error}): save it again") from None
    if sheet is None:
        return
    rows = enumerate((list(map(as_text, row)) for row in sheet.iter_rows()), 1)
    start = list(itertools.islice(rows, LINES_SEARCHED + (reading.header_line or 0)))
    header = header_among(start, SHEET, 0, reading)
    body = itertools.chain(start[header.last_line :], rows)
    yield from read_rows(in_blocks(body), header, name, reading)


def chosen_sheet(workbook: Any, name: str, wanted: str | None) -> Any:
    names = workbook.sheet_names
    if wanted is not None and wanted not in names:
        raise Unreadable(f"{name} has no sheet {show(wanted)}, only {show(names)}: check --sheet")
    chosen = names if wanted is None else [wanted]
    sheets = (workbook.get_sheet_by_name(each, load_merged_cells=False) for each in chosen)
    filled = [sheet for sheet in sheets if sheet.start is not None]
    if len(filled) > 1:
        listed = ", ".join(show(sheet.name) for sheet in filled)
        raise Unreadable(f"{name} has the sheets {listed}: name one with --sheet")
    return filled[0] if filled else None


def in_blocks(rows: Iterator[tuple[int, Any]]) -> Iterator[tuple[list[Row], list[int]]]:
    while block := list(itertools.islice(rows, SAMPLE_LINES)):
        yield [row for _, row in block], [number for number, _ in block]


def as_text(cell: Any) -> str:
    if isinstance(cell, timedelta):
        cell = cell.total_seconds()
    if isinstance(cell, float):  # A sheet has no integers.
        return repr(cell).removesuffix(".0")
    return in_iso(cell) if isinstance(cell, datetime) else str(cell)
