"""The grammar of dates, for files, records and options alike.

A date without a zone is UTC, so that every machine reads it alike.
"""

from __future__ import annotations

import math
import re
from datetime import datetime

# Which part of 01/02/2024 is the day. Only a whole column, or the user, can say.
DAY_FIRST, MONTH_FIRST = "day-first", "month-first"

MONTHS = "january february march april may june july august september october november december"
MONTH_NUMBERS = {
    name[:letters]: number for number, name in enumerate(MONTHS.split(), 1) for letters in (3, 4, 9)
}
WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +)?"
DAY, MONTH = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<month>\d\d?)"
NAMED_MONTH, YEAR = r"(?P<month>[a-z]{3,9})\.?", r"(?P<year>\d{4}|\d\d)"
CLOCK = r"(?P<hour>\d\d?)(?P<rest>:\d\d(?::\d\d(?:[.,]\d+)?)?)\s?(?P<half>[ap]m)?"
ZONE = r" ?(?P<utc>z|utc|gmt)?(?P<zone>[+-]\d\d(?::?\d\d)?)?(?: \([a-z ]+\))?"
TIME = rf"(?:(?:[t:, ]+| at ){CLOCK})?{ZONE}"
UNORDERED = [
    rf"(?P<year>\d{{4}})[-/.]{MONTH}[-/.]{DAY}{TIME}",
    rf"(?P<year>\d{{4}})[-/ ]{NAMED_MONTH}[-/ ]{DAY}{TIME}",
    rf"{DAY}\.?[-/ ]{NAMED_MONTH},?[-/ ]{YEAR}{TIME}",
    rf"{NAMED_MONTH}(?: +|-){DAY}(?:,? |-){YEAR}{TIME}",
    rf"{NAMED_MONTH} +{DAY} {CLOCK}{ZONE} (?P<year>\d{{4}})",  # as Unix's `date` prints it
    rf"{DAY}\.{MONTH}\.{YEAR}{TIME}",  # Those who write dots put the day first.
]
ORDERED = {
    DAY_FIRST: rf"{DAY}[-/]{MONTH}[-/]{YEAR}{TIME}",
    MONTH_FIRST: rf"{MONTH}[-/.]{DAY}[-/.]{YEAR}{TIME}",
}
FORMS = {None: UNORDERED} | {order: [form, *UNORDERED] for order, form in ORDERED.items()}
LONGEST_DATE = 80
EPOCH = datetime(1970, 1, 1)


def moment_in(text: str, order: str | None = None) -> datetime | None:
    """The date and time that the text spells. `order` is DAY_FIRST or MONTH_FIRST, if known."""
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        try:
            return datetime.fromisoformat(respelled(text.strip().lower(), order))
        except (ValueError, KeyError):
            return None


def respelled(text: str, order: str | None) -> str:
    for form in FORMS[order] if len(text) <= LONGEST_DATE else ():
        if found := re.fullmatch(WEEKDAY + form, text):
            year, month, hour = int(found["year"]), found["month"], int(found["hour"] or 0)
            if len(found["year"]) == 2:
                year += 2000 if year < 69 else 1900  # as POSIX has it
            if found["half"]:
                hour = hour % 12 + (12 if found["half"] == "pm" else 0)
            number = int(month) if month.isdigit() else MONTH_NUMBERS[month]
            zone = found["zone"] or ("+00:00" if found["utc"] else "")
            clock = f"{hour:02}{found['rest'] or ':00'}{zone}"
            return f"{year:04}-{number:02}-{int(found['day']):02}T{clock}"
    return text.upper()


def compact_moment(text: str) -> datetime | None:
    """Of 20240131, or of that with 0830 or 083000 after it."""
    if len(text) not in (8, 12, 14) or not text.startswith(("19", "20")) or not text.isdigit():
        return None
    return moment_in(f"{text[:8]}T{text[8:] or '00'}")


def seconds_in_date(text: str) -> float:
    """Seconds since 1970, or NaN."""
    moment = moment_in(text)
    return math.nan if moment is None else seconds_since_1970(moment)


def seconds_since_1970(moment: datetime) -> float:
    return moment.timestamp() if moment.tzinfo else (moment - EPOCH).total_seconds()


def utc_offset(moment: datetime | None) -> float:
    """The seconds by which the clock that it was read from is ahead of UTC."""
    offset = moment and moment.utcoffset()
    return offset.total_seconds() if offset else 0.0


def in_iso(moment: datetime) -> str:
    """A bare midnight is its day, since frames and spreadsheets do not tell the two apart."""
    return moment.isoformat().removesuffix("T00:00:00")


def needs_order(text: str) -> bool:
    """Whether it is a date only once it is known which of the day and the month comes first."""
    return moment_in(text) is None and any(moment_in(text, order) for order in ORDERED)
