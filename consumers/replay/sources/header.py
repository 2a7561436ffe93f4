"""Finds a table's separator and its header, below any title."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from typing import NamedTuple

from streamnb.errors import show

from ...label_source import NO_LABEL, OTHER_ID
from .reading import Reading, Unreadable, loosely, no_such_field
from .rows import Dialect, dialect_of, split_rows

DELIMITERS = "\t,;|"
LINES_SEARCHED = 200


class Header(NamedTuple):
    dialect: Dialect
    cells: list[str]
    last_line: int  # 0 where the names came from an option
    has_label: bool
    fit: float  # the share of the rows that are as wide as it is


def find_header(sample: list[str], name: str, reading: Reading) -> Header:
    delimiters = reading.delimiter or ("\t" if reading.format == "tsv" else DELIMITERS)
    start = 0
    if hint := re.fullmatch(r'"?sep=(.)"?\s*', sample[0]):
        delimiters, start = reading.delimiter or hint[1], 1
    lines = sample[start:LINES_SEARCHED]
    delimiters = "".join(filter("".join(lines).__contains__, delimiters)) or delimiters[0]
    found = [header_under(dialect_of(each, sample), lines, start, reading) for each in delimiters]
    header = max(found, key=lambda each: (each.has_label, len(each.cells) > 1, each.fit))
    if reading.columns and header.fit == 0 and any(line.strip() for line in lines):
        widths = [len(header_under(each.dialect, lines, start, Reading()).cells) for each in found]
        raise Unreadable(
            f"--columns names {len(reading.columns)} columns, but the rows of {name} have "
            f"{max(widths)}: name them all, or give the --delimiter"
        )
    if not header.cells:
        raise Unreadable(f"{name} has no row that can be read: check its quotes and its --format")
    if not is_text("".join(header.cells)):
        raise Unreadable(f"{name} is not UTF-8 text: give its --encoding, such as cp1252")
    return header


def header_under(dialect: Dialect, lines: list[str], start: int, reading: Reading) -> Header:
    rows = [
        (number, [tidy(cell) for cell in row])
        for found, numbers in split_rows([lines], dialect, start + 1)
        for number, row in zip(numbers, found, strict=True)
        if isinstance(row, list) and any(map(tidy, row))
    ]
    if reading.columns or not rows:
        width = len(reading.columns)
        fitting = sum(len(cells) >= width and not any(cells[width:]) for _, cells in rows)
        return Header(dialect, list(reading.columns), start, False, fitting / max(len(rows), 1))

    usual = Counter(len(cells) for _, cells in rows).most_common(1)[0][0]
    fullest = max(filled(cells) for _, cells in rows if len(cells) == usual)
    # A title fills a cell or two, and group names above the header leave gaps.
    wide = [(n, cells) for n, cells in rows if filled(cells) > fullest / 2]
    label = loosely(reading.settings.label)
    named = [(n, cells) for n, cells in wide[:20] if label in map(loosely, cells)]
    plain = [(n, cells) for n, cells in wide if not cells[0].startswith("# ")]
    number, cells = (named or plain or wide)[0]
    below = [row for n, row in rows if n > number]
    fit = sum(len(row) == len(cells) for row in below) / max(len(below), 1)
    return Header(dialect, cells, number, bool(named), fit)


def tidy(cell: str) -> str:
    return unicodedata.normalize("NFC", " ".join(cell.lstrip("\ufeff").splitlines()).strip())


def filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def is_text(text: str) -> bool:
    """Bytes that are not UTF-8 were decoded to surrogates."""
    return not re.search("[\udc80-\udcff]", text)


def column_names(header: Header, file: str, reading: Reading) -> list[str]:
    """A name for each column. An empty name marks a column to leave out."""
    names = reading.spell(header.cells)
    seen: Counter[str] = Counter()
    for index, name in enumerate(names):
        seen[name] += 1
        if name and name != reading.settings.label and seen[name] > 1:
            names[index] = f"{name} ({seen[name]})"
        elif not name and index > 0 and not reading.columns:
            # Only the first is left out: that is where pandas and R put the row's number.
            names[index] = f"column {index + 1}"
    for name, count in Counter(filter(None, names)).items():
        if count > 1:
            raise Unreadable(f"{file} has two columns named {show(name)}: rename one of them")
    check_label(names, file, reading, "" if reading.columns else NO_HEADER)
    if not header.has_label and any(re.fullmatch(r"-?\d+[.,]\d+", name) for name in names):
        raise Unreadable(f"{file} starts with numbers, and not with names{NO_HEADER}")
    return names


NO_HEADER = ". If the file has no header, name its columns with --columns"


def check_label(names: list[str], file: str, reading: Reading, more: str = "") -> None:
    label = reading.settings.label
    if reading.needs_label and not any(label == n or label.startswith(f"{n}.") for n in names):
        if reading.is_labels:
            more = f"{NO_LABEL}; {OTHER_ID}"
        raise Unreadable(no_such_field("label", label, names, file) + more)
