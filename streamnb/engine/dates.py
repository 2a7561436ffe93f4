"""Dates as logs spell them. One without a zone is UTC, so that every machine reads it alike."""

from __future__ import annotations

import math
import re
from datetime import UTC, datetime

MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
DAYS = (
    r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
    r"(?P<day>\d\d?)[-/ ](?P<month>[a-z]{3,9})\.?[-/ ](?P<year>\d{4})",
    r"(?P<month>[a-z]{3,9})\.? +(?P<day>\d\d?),? (?P<year>\d{4})",
)
WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +)?"
TIME = (
    r"(?:[t:, ]+(?P<hour>\d\d?)(?P<rest>:\d\d(?::\d\d(?:[.,]\d+)?)?) ?(?P<half>[ap]m)?)?"
    r" ?(?:z|utc|gmt)?(?P<zone>[+-]\d\d(?::?\d\d)?)?(?: \([a-z]+\))?"
)
DAY_OR_MONTH_FIRST = r"\s*\d\d?[-/.]\d\d?[-/.]\d\d"


def seconds_in_date(text: str) -> float:
    """Seconds since 1970, or NaN."""
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        try:
            moment = datetime.fromisoformat(as_iso(text.strip().lower()))
        except ValueError:
            return math.nan
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def as_iso(text: str) -> str:
    for day in DAYS:
        if found := re.fullmatch(WEEKDAY + day + TIME, text):
            month = found["month"]
            number = int(month) if month.isdigit() else MONTHS.index(month[:3]) + 1
            hour = int(found["hour"] or 0)
            if found["half"]:
                hour = hour % 12 + (12 if found["half"] == "pm" else 0)
            time = f"{hour:02}{found['rest'] or ':00'}{found['zone'] or ''}"
            return f"{found['year']}-{number:02}-{int(found['day']):02}T{time}"
    return text.upper()


def has_year_last(value: object) -> bool:
    return isinstance(value, str) and re.match(DAY_OR_MONTH_FIRST, value) is not None
