"""Splits the lines of a CSV or TSV file into rows, so that a stray quote costs one row at most."""

from __future__ import annotations

import csv
import itertools
import math
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from streamnb.engine import MAX_RECORD_BYTES
from streamnb.errors import BadInput

csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_BYTES))

Row = list[str] | BadInput


class Dialect(NamedTuple):
    delimiter: str
    quote: str | None = '"'

    def reader(self, lines: Iterable[str], **changes: Any) -> Any:
        return csv.reader(
            lines,
            delimiter=self.delimiter,
            quotechar=self.quote,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=True,
            **changes,
        )

    def split(self, lines: list[str]) -> list[Any]:
        """Of lines that `are_plain`."""
        return list(self.reader(lines))

    def are_plain(self, lines: list[str]) -> bool:
        """Whether each line is a row, whose cells end at each delimiter."""
        text = "".join(lines)
        is_quoted = self.quote is not None and self.quote in text
        return not is_quoted and self.delimiter != " " and len(text) <= MAX_RECORD_BYTES


SHEET = Dialect("")  # A workbook's cells come apart already.


def decoded_lines(lines: list[bytes]) -> list[str]:
    """A byte that is not UTF-8 becomes a surrogate, so that it costs only its own row."""
    return [line.decode("utf-8", "surrogateescape") for line in lines]


def dialect_of(delimiter: str, sample: list[str]) -> Dialect:
    """Many programs write tab-separated text with no quoting, so that a quote is only a quote."""
    text = "".join(sample)
    if "'" in text and is_single_quoted(text, delimiter, len(sample)):
        return Dialect(delimiter, "'")
    if delimiter != "\t" or '"' not in text:
        return Dialect(delimiter)
    # A writer that quotes would have doubled these.
    lone = re.findall(r'(?<=[^\t"\r\n])(?<!\t )"(?=[^\t"\r\n])', text)
    return Dialect(
        delimiter, '"' if len(lone) <= len(wrapped('"', delimiter).findall(text)) else None
    )


def is_single_quoted(text: str, delimiter: str, lines: int) -> bool:
    """Not where a few texts are quotations, or merely start with an apostrophe."""
    opening = re.compile(rf"(?m)(?:^|{re.escape(delimiter)}) ?'")
    if not opening.search(text):
        return False
    rest, doubles = wrapped('"', delimiter).subn("", text)
    singles = len(wrapped("'", delimiter).findall(rest))
    return singles > max(doubles, lines / 100) and singles >= 0.9 * len(opening.findall(rest))


def wrapped(quote: str, delimiter: str) -> re.Pattern[str]:
    """Matches a value that is wholly within this quote."""
    edge = re.escape(delimiter)
    inside = rf"(?:\\{quote}(?![{edge}\r\n])|[^{quote}\t]|{quote}{quote})*+"
    return re.compile(rf"(?m)(?:^|{edge}) ?{quote}{inside}{quote}(?= ?{edge}|\r|$)")


def split_rows(
    blocks: Iterable[list[str]], dialect: Dialect, first: int = 1, whole_from: float = math.inf
) -> Iterator[tuple[list[Any], Any]]:
    """Lists of rows, and the number of the line on which each starts.

    From the block numbered `whole_from` on, those of plain lines are left as they are.
    """
    lines: list[str] = []
    for count, block in enumerate(itertools.chain(blocks, [None])):
        if count >= whole_from and block and not lines and dialect.are_plain(block):
            yield block, range(first, first + len(block))
            first += len(block)
            continue
        lines += block or []
        rows, numbers, done = split_block(lines, dialect, first, block is None)
        del lines[:done]
        first += done
        yield rows, numbers


def split_block(
    lines: list[str], dialect: Dialect, first: int, is_last: bool
) -> tuple[list[Row], list[int], int]:
    """Also says how many lines it used. It leaves those of a quote that may yet be closed."""
    rows: list[Row] = []
    numbers: list[int] = []
    done = 0
    while done < len(lines):
        start, reader = done, dialect.reader(lines[done:])
        try:
            for row in reader:
                end = start + reader.line_num
                if end > done + 1 and are_whole_rows(lines[done:end], len(row), dialect):
                    raise csv.Error("two stray quotes have swallowed the rows between them")
                rows.append(row)
                numbers.append(first + done)
                done = end
        except csv.Error:
            is_open = start + reader.line_num == len(lines) and not is_last
            if is_open and sum(map(len, lines[done:])) <= MAX_RECORD_BYTES:
                break
            rows.append(salvaged(lines[done], dialect))
            numbers.append(first + done)
            done += 1
    return rows, numbers, done


def are_whole_rows(lines: list[str], width: int, dialect: Dialect) -> bool:
    """Only tabs show it, since text is full of commas."""
    tabs = {line.count("\t") for line in lines}
    return dialect.delimiter == "\t" and width > 1 and tabs == {width - 1}


def salvaged(line: str, dialect: Dialect) -> Row:
    """Reads a line whose quotes break the rules, where what was meant is plain."""
    if len(line) > MAX_RECORD_BYTES:
        return BadInput(f"the row is larger than the limit of {MAX_RECORD_BYTES:,} bytes")
    quote = dialect.quote or '"'
    if dialect.delimiter == "\t" and quote == '"':
        return line.split("\t")
    tight = re.sub(f"{quote} +(?={re.escape(dialect.delimiter)}|[\r\n]|$)", quote, line)
    for reader in (dialect.reader([tight]), dialect.reader([tight], escapechar="\\")):
        try:
            return list(next(reader))
        except csv.Error:
            continue
    if quote == "'" or line.count('"') % 2 == 0:
        return line.split(dialect.delimiter)
    return BadInput(
        'a quote is opened and not closed: close it, or write "" for a quote in a value'
    )
