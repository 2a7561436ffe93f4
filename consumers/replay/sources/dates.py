"""Decides how a column's dates are meant, and respells them in ISO 8601."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

from streamnb.dates import DAY_FIRST, MONTH_FIRST, compact_moment, in_iso, moment_in
from streamnb.errors import show

from .context import Unreadable

# Beside the two orders and strptime's patterns, --date-format takes these.
SPREADSHEET, EPOCH = "spreadsheet", "epoch"
ORDERS = (DAY_FIRST, MONTH_FIRST)

ISO = re.compile(r"\d{4}-\d\d-\d\d($|[T ]\d\d)")
# Three parts, so that 20240131 is a number.
DATELIKE = re.compile(r"(\w{3,9},? )?\w{1,9}\.?[-/. ] ?\w{1,9}[.,]?[-/. ]\d{1,4}")
TIME_OF_DAY = re.compile(r",? +\d\d?:\d\d.*")


def is_date(text: str) -> bool:
    return bool(DATELIKE.match(text)) and any(moment_in(text, order) for order in ORDERS)


def date_reader(
    name: str, cells: list[str], wanted: str | None, is_time: bool
) -> Callable[[str], Any] | None:
    """How to respell this column, or None if it needs none or does not hold dates."""
    if wanted and "%" in wanted:
        if is_time or (cells and by_pattern(cells[0], wanted) != cells[0]):
            return functools.partial(by_pattern, pattern=wanted)
        return None
    if is_time and wanted == SPREADSHEET:
        return from_serial
    if is_time and wanted != EPOCH and cells and all(map(is_serial, cells)):
        raise Unreadable(
            f"{show(cells[0])} in column {show(name)} can be a spreadsheet's date or a count of "
            f"seconds: give --date-format {SPREADSHEET} or --date-format {EPOCH}"
        )
    # Today's seconds and milliseconds since 1970 have too many digits or too few to be mistaken.
    is_count = is_time and cells and cells[0].isdigit() and len(cells[0]) not in (10, 13)
    if is_count and (wanted == EPOCH or not are_mostly(compact_moment, cells)):
        return as_count
    if not any(map(is_date, cells[:10])) or all(map(ISO.match, cells)):
        return None
    if not are_mostly(is_date, cells):
        return None
    unclear = [cell for cell in cells if moment_in(cell) is None and is_date(cell)]
    orders = [wanted] if wanted in ORDERS else orders_of(unclear)
    if len(orders) > 1:
        if not is_time:
            return None  # To the model, either spelling is just a category.
        raise Unreadable(
            f"{show(unclear[0])} in column {show(name)} can have the day or the month first: "
            f"give --date-format {DAY_FIRST} or --date-format {MONTH_FIRST}"
        )
    return functools.partial(by_order, order=orders[0])


def are_mostly(read: Callable[[str], object], cells: list[str]) -> bool:
    return len(list(filter(read, cells))) > 0.9 * len(cells)


def as_count(text: str) -> str | int:
    """Seconds that are counted from a log's start may come to look like 20240131."""
    return int(text) if compact_moment(text) else text


def orders_of(dates: list[str]) -> list[str | None]:
    """The one order that the dates show. Both, if they show neither or contradict each other."""
    if not dates:
        return [None]
    shown = [order for order in ORDERS if all(moment_in(date, order) for date in dates)]
    return [*(shown or ORDERS)]


@functools.lru_cache(4096)
def by_order(text: str, order: str | None) -> str:
    moment = None if ISO.match(text) or not DATELIKE.match(text) else moment_in(text, order)
    return text if moment is None else in_iso(moment)


@functools.lru_cache(4096)
def by_pattern(text: str, pattern: str) -> str:
    """A pattern for the day alone also reads a day with a time."""
    for day in (text, TIME_OF_DAY.sub("", text)):
        try:
            moment = datetime.strptime(day, pattern)
        except (ValueError, re.error):
            continue
        whole = moment if day == text else moment_in(f"{moment.date()}{text[len(day) :]}")
        return text if whole is None else in_iso(whole)
    return text


def is_serial(text: str) -> bool:
    """Whether it counts the days to a date between 1982 and 2064."""
    return bool(re.fullmatch(r"[345]\d{4}([.,]\d+)?", text))


def from_serial(text: str) -> str:
    try:
        seconds = round(float(text.replace(",", ".")) * 86400)
        return in_iso(datetime(1899, 12, 30) + timedelta(seconds=seconds))
    except (ValueError, OverflowError):
        return text
