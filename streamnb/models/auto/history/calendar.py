"""A date is a number of seconds, an hour of the day and a day of the week."""

from __future__ import annotations

from typing import Any

import cython

from ....dates import moment_in, seconds_since_1970, utc_offset
from ..parsed import given_kind
from ..record import Record
from .names import derived

if not cython.compiled:
    from math import floor, nan

    from ..record import DATE, EPOCH


# A number is also a date if it counts the seconds, or milliseconds, to one from 2001 to 2039.
FIRST_EPOCH, LAST_EPOCH = 1e9, 2.2e9
DAY, HOUR = 86400.0, 3600.0
NAMES_HELD = 1024


class Calendar:
    """After `read`, `latest` is the record's own time: its last date, or NaN.

    A date that is written out counts before a number, which may be something else.
    """

    def __init__(self, given_kinds: dict[Any, Any]) -> None:
        self.given_kinds = given_kinds
        self.entities: list[Any] = []
        self.names: dict[Any, Any] = {}
        self.latest = nan

    def leave_out(self, entities: list[Any]) -> None:
        """An id of ten digits only looks like a date."""
        self.entities = entities
        self.names.clear()

    def read(self, record: Record) -> None:
        written = counted = nan
        for position in range(record.given):
            value = record.values[position]
            if type(value) is str:
                moment = moment_in(value) if looks_like_date(value) else None
                if moment is not None:
                    seconds = seconds_since_1970(moment)
                    if self.add_date(record, position, seconds + utc_offset(moment)):
                        record.marks[position] = DATE
                        record.seconds[position] = seconds
                        written = written if written >= seconds else seconds
            else:
                seconds = record.number_at(position)
                seconds = seconds / 1000 if seconds > LAST_EPOCH else seconds
                if FIRST_EPOCH <= seconds <= LAST_EPOCH and self.add_date(
                    record, position, seconds
                ):
                    record.marks[position] = EPOCH
                    counted = counted if counted >= seconds else seconds
        self.latest = written if written == written else counted

    def add_date(self, record: Record, position: int, local: float) -> bool:
        """False for a field that is known to be something else."""
        field = record.names[position]
        if field not in self.names:
            if len(self.names) >= NAMES_HELD:
                self.names.clear()
            names = derived(f"hour of {field}"), derived(f"weekday of {field}")
            is_other = given_kind(field, self.given_kinds) or field in self.entities
            self.names[field] = None if is_other else names
        names = self.names[field]
        if names is not None:
            record.add_number(names[0], hour_of(local))
            record.add_number(names[1], weekday_of(local))
        return names is not None


def hour_of(seconds: float) -> float:
    return floor((seconds - DAY * floor(seconds / DAY)) / HOUR)


def weekday_of(seconds: float) -> float:
    """From 1 for Monday. The first of January 1970 was a Thursday."""
    days = floor(seconds / DAY) + 3
    return days - 7 * floor(days / 7) + 1


def looks_like_date(text: str) -> bool:
    """A quick test, since most text is none: a year, a day, and no other long run of digits."""
    if not 8 <= len(text) <= 40:
        return False
    years = days = digits = value = 0
    for position in range(len(text) + 1):
        character = text[position] if position < len(text) else " "
        if "0" <= character <= "9":
            digits += 1
            value = 10 * value + ord(character) - 48 if digits <= 4 else 0
        elif digits > 0:
            if digits == 4 and 1900 <= value < 2200:
                years += 1
            elif digits <= 2:
                days += 1
            elif years == 0 or days < 2:  # Only a fraction of a second, or a zone, is so long.
                return False
            digits = value = 0
    return years > 0 and days > 0
