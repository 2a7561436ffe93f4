"""Dates as people write them, respelled in ISO 8601."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable
from datetime import datetime, timedelta

from streamnb.errors import show

from .reading import Unreadable

# Beside strptime's patterns, --date-format takes these.
SPREADSHEET, EPOCH = "spreadsheet", "epoch"
DAY_FIRST, MONTH_FIRST = "day-first", "month-first"

DAYS = [
    *(f"%d{mark}%m{mark}{year}" for mark in "/.-" for year in ("%Y", "%y")),
    *(f"%m{mark}%d{mark}{year}" for mark in "/-" for year in ("%Y", "%y")),
    *("%Y/%m/%d", "%Y.%m.%d", "%Y-%m-%d", "%d-%b-%Y", "%d-%b-%y", "%a, %d %b %Y"),
    *(
        form.format(month)
        for month in ("%b", "%B")
        for form in ("%d {} %Y", "{} %d, %Y", "{} %d %Y")
    ),
]
CLOCKS = [
    "%H:%M",
    "%H:%M:%S",
    "%H:%M:%S.%f",
    "%I:%M %p",
    "%I:%M:%S %p",
    "%H:%M:%S %z",
    "%H:%M:%S %Z",
]
CLOCK_START = re.compile(r",? +(?=\d\d?:\d\d)")
ISO = re.compile(r"\d{4}-\d\d-\d\d($|[T ]\d\d)")
DATELIKE = re.compile(r"(\w{3}, )?\w{1,9}[-/. ]\w{1,9},?[-/. ]\d{1,4}\b")


@functools.lru_cache(4096)
def parsed(text: str, pattern: str) -> datetime | None:
    try:
        return datetime.strptime(text, pattern)
    except (ValueError, re.error):
        return None


def in_iso(text: str, day_pattern: str) -> str | None:
    """A day in this pattern, with or without a time of day."""
    day_text, *clock_text = CLOCK_START.split(text, maxsplit=1)
    day = parsed(day_text, day_pattern)
    if day is None or not clock_text:
        return day.date().isoformat() if day else None
    clock = next(filter(None, (parsed(clock_text[0], pattern) for pattern in CLOCKS)), None)
    return datetime.combine(day, clock.timetz()).isoformat() if clock else None


def date_reader(
    name: str, cells: list[str], wanted: str | None, is_time: bool
) -> Callable[[str], str] | None:
    """How to respell this column, or None if it needs none or does not hold dates."""
    if wanted and "%" in wanted:
        if is_time or (cells and parsed(cells[0], wanted)):
            return functools.partial(by_pattern, pattern=wanted)
        return None
    if is_time and wanted == SPREADSHEET:
        return from_serial
    if is_time and wanted != EPOCH and cells and all(map(is_serial, cells)):
        raise Unreadable(
            f"{show(cells[0])} in column {show(name)} can be a spreadsheet's date or a count of "
            f"seconds: give --date-format {SPREADSHEET} or --date-format {EPOCH}"
        )
    if not any(map(DATELIKE.match, cells[:10])):
        return None
    dates = [cell for cell in cells if len(cell) < 50 and DATELIKE.match(cell)]
    if len(dates) <= 0.9 * len(cells) or all(map(ISO.match, dates)):
        return None
    unwanted = {DAY_FIRST: ("%m",), MONTH_FIRST: ("%d/", "%d-%m")}.get(wanted or "", ())
    patterns = [pattern for pattern in DAYS if not pattern.startswith(unwanted)]
    patterns = [pattern for pattern in patterns if any(in_iso(cell, pattern) for cell in dates[:3])]
    if not patterns:
        return None
    for cell in dates if len(patterns) > 1 else ():  # A slip that fits none rules nothing out.
        patterns = [pattern for pattern in patterns if in_iso(cell, pattern)] or patterns
    if len(patterns) > 1 and patterns[1].startswith("%m"):
        if not is_time:
            return None  # To the model, either spelling is just a category.
        raise Unreadable(
            f"{show(dates[0])} in column {show(name)} can have the day or the month first: "
            f"give --date-format {DAY_FIRST} or --date-format {MONTH_FIRST}"
        )
    return lambda text: next(filter(None, (in_iso(text, each) for each in patterns)), text)


def by_pattern(text: str, pattern: str) -> str:
    moment = parsed(text, pattern)
    if moment is None:
        return in_iso(text, pattern) or text
    return moment.isoformat() if re.search("%[HIXc]", pattern) else moment.date().isoformat()


def is_serial(text: str) -> bool:
    """Whether it counts the days to a date between 1982 and 2064."""
    return bool(re.fullmatch(r"[345]\d{4}([.,]\d+)?", text))


def from_serial(text: str) -> str:
    try:
        seconds = round(float(text.replace(",", ".")) * 86400)
        return (datetime(1899, 12, 30) + timedelta(seconds=seconds)).isoformat()
    except (ValueError, OverflowError):
        return text
