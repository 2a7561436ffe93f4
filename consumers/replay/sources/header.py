"""Finds a table's separator and its header, below any title."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from .context import ReadContext, Unreadable, loosely
from .rows import Dialect, Row, dialect_of, split_rows

DELIMITERS = "\t,;|"
LINES_SEARCHED = 200
ROWS_NAMED = 40  # in which the label's name is looked for
MOSTLY = 0.9


Numbered = list[tuple[int, list[str]]]


class Header(NamedTuple):
    dialect: Dialect
    cells: list[str]
    line: int  # 0 where the names came from an option
    last_line: int
    has_label: bool = False
    fit: float = 0.0  # the share of the rows that are as wide as it is
    is_first: bool = True  # of the lines that are neither empty nor comments
    rival: int | None = None  # a later line with the label's name in it
    has_row_names: bool = False
    known: int = 0  # how many of its names the model or an earlier file has

    @property
    def merit(self) -> tuple[float, ...]:
        """A wrong separator, such as a decimal comma, often fits all lines but the header."""
        is_table = len(self.cells) > 1
        is_whole = self.is_first and self.fit >= MOSTLY
        return self.has_label, is_table and self.known, is_table, is_whole, self.fit


def find_header(sample: list[str], name: str, reading: ReadContext) -> Header:
    given = reading.delimiter or ("\t" if reading.format == "tsv" else None)
    start = 0
    if hint := re.fullmatch(r'"?sep=(.)"?\s*', sample[0]):
        given, start = reading.delimiter or hint[1], 1
    start = reading.header_line - 1 if reading.header_line else start
    lines = sample[start : start + LINES_SEARCHED]

    def under(delimiter: str, reading: ReadContext = reading) -> Header:
        dialect = dialect_of(delimiter, sample[start:])
        ((rows, numbers), (rest, more)) = split_rows([lines], dialect, start + 1)
        found = zip(numbers + more, rows + rest, strict=True)
        may_spill = delimiter == "," and not all(line[0] in '"\r\n' for line in lines)
        return header_among(found, dialect, start, reading, may_spill)

    delimiters = given or "".join(filter("".join(lines).__contains__, DELIMITERS)) or ","
    header = max(map(under, delimiters), key=lambda header: header.merit)
    if not given and not header.has_label and is_better_by_spaces(spaced := under(" "), header):
        header = spaced
    if reading.columns and header.fit == 0 and any(line.strip() for line in lines):
        width = max(len(under(delimiter, ReadContext()).cells) for delimiter in delimiters)
        raise Unreadable(
            f"--columns names {len(reading.columns)} columns, but the rows of {name} have "
            f"{width}: name them all, or give the --delimiter"
        )
    if not is_text("".join(header.cells)):
        raise Unreadable(f"{name} is not UTF-8 text: give its --encoding, such as cp1252")
    return header


def is_better_by_spaces(spaced: Header, other: Header) -> bool:
    """Any text has spaces, so they separate only where nothing else does, and the rows agree."""
    if spaced.has_label and spaced.is_first and len(other.cells) < 2:
        return True
    if len(spaced.cells) < 2 or spaced.fit < MOSTLY or spaced.known < other.known:
        return False
    return spaced.has_label or (
        spaced.is_first and (len(other.cells) < 2 or spaced.fit > other.fit)
    )


def header_among(
    found: Iterable[tuple[int, Row]],
    dialect: Dialect,
    start: int,
    reading: ReadContext,
    may_spill: bool = False,
) -> Header:
    """`may_spill` says that an unquoted comma may have split the first value of each row."""
    found = list(found)
    rows = [
        (number, cells)
        for number, row in found
        if isinstance(row, list) and number >= (reading.header_line or 0)
        if any(cells := [tidy(cell) for cell in row])
    ]
    if reading.columns or not rows:
        width = len(reading.columns)
        fitting = sum(len(cells) >= width and not any(cells[width:]) for _, cells in rows)
        fit = fitting / max(len(rows), 1)
        return Header(dialect, list(reading.columns), 0, start, fit=fit)

    label = loosely(reading.settings.label)
    known = set(map(loosely, reading.known_fields))
    top = [list(map(loosely, cells)) for _, cells in rows[:ROWS_NAMED]]
    named = [at for at, names in enumerate(top) if label in names]
    # With no label to go by, a known name from the row that has most of them stands in.
    fullest = max([known.intersection(names) for names in top], key=len)
    anchor = label if named else min(fullest, default=label)
    anchored = [at for at, names in enumerate(top) if anchor in names]
    at = 0 if reading.header_line else place_of_header(rows, anchored, anchor)
    line, cells = rows[at]
    below = [row for _, row in rows[at + 1 :]]
    has_row_names = lacks_first_name(cells, below, may_spill)
    if has_row_names or (dialect.delimiter == " " and cells[0] == "#"):
        cells = ["", *cells] if has_row_names else cells[1:]  # as NumPy's savetxt writes it
    width = filled(cells) + has_row_names if dialect.delimiter == " " else len(cells)
    fitting = sum(len(row) == len(cells) or filled(row) == width for row in below)
    return Header(
        dialect,
        cells,
        line,
        next((number - 1 for number, _ in found if number > line), line),
        at in named,
        fitting / max(len(below), 1),
        all(is_comment(cells) for _, cells in rows[:at]),
        next((rows[later][0] for later in named if later > at), None),
        has_row_names,
        len(known.intersection(map(loosely, cells))),
    )


def place_of_header(rows: Numbered, named: list[int], label: str) -> int:
    """The first row, unless it is plainly less than a row: a title, a comment, names of groups."""
    width = Counter(len(cells) for _, cells in rows).most_common(1)[0][0]
    fills = sorted(filled(cells) for _, cells in rows if len(cells) == width)
    usual = fills[(len(fills) - 1) // 2]
    wide = [at for at, (_, cells) in enumerate(rows) if filled(cells) > usual / 2]
    for at in sorted(named, key=lambda at: at not in wide):
        line, cells = rows[at]
        column = list(map(loosely, cells)).index(label)
        # What comes again below itself is a class, and not a column's name.
        name = cells[column : column + 1]
        if at > 0 and any(row[column : column + 1] == name and row != cells for _, row in rows):
            continue
        is_apart = line - rows[at - 1][0] > 1 and rows[min(at + 1, len(rows) - 1)][0] <= line + 1
        above = [row for _, row in rows[:at] if not is_comment(row) and row[0][-1:] != ":"]
        is_below_less = all(len(row) < width or filled(row) < max(usual, 2) for row in above)
        if (at in wide or len(cells) == width) and (is_apart or is_below_less):
            return at
    return next((at for at in wide if not is_comment(rows[at][1])), wide[0])


def is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("# ") or (cells[0] == "#" and len(cells) == 1)


def lacks_first_name(cells: list[str], below: list[list[str]], may_spill: bool) -> bool:
    """R's write.table gives each row a name, and that column none."""
    longer = [row for row in below if len(row) == len(cells) + 1]
    if len(cells) < 2 or len(longer) <= MOSTLY * len(below) or not any(r[-1] for r in longer):
        return False
    names = [row[0] for row in longer]
    is_count = all(map(str.isdecimal, names)) and sorted(names, key=lambda n: (len(n), n)) == names
    return len(set(names)) == len(names) and (is_count or not may_spill)


def tidy(cell: str) -> str:
    if cell.isascii() and cell.isprintable():
        return cell.strip()
    return unicodedata.normalize("NFC", " ".join(cell.lstrip("\ufeff").splitlines()).strip())


def filled(cells: list[str]) -> int:
    return len(list(filter(str.strip, cells)))


def is_text(text: str) -> bool:
    """Bytes that are not UTF-8 were decoded to surrogates."""
    return not re.search("[\udc80-\udcff]", text)
