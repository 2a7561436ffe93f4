"""Reads single values: an id or a label, a weight, a time."""

from __future__ import annotations

import math
import re
import unicodedata
from typing import Any

import cython
import msgspec

from ..dates import compact_moment, needs_order, seconds_in_date, seconds_since_1970
from ..errors import BadInput, show
from .packing import is_unicode

if not cython.compiled:
    from ..flatten import scalar
    from ..models.stepwise import row_weight

# As seconds this is the year 5138, and as milliseconds 1973, so the size tells the unit.
LARGEST_SECONDS = 1e11
# Most labels that are numbers are among these, and one string each is quicker to look up.
NUMERALS = {number: str(number) for number in range(-1, 256)}
# Past the widest integers that databases have, a float keeps its exponent.
LARGEST_WHOLE = 1e39
is_whole_float = re.compile(r"-?(?:0|[1-9][0-9]*)\.0").fullmatch

YEAR_LAST = "this form is not read, since in dates like 01/02 the day or the month may be first; "


def identity_of(value: Any, field: Any, limit: int) -> str | None:
    """Two ids, or two labels, are the same if and only if this is. None if null or empty."""
    text = text_of(value, field, limit)
    return None if text is None else without_point(text)


def without_point(text: str) -> str:
    """`7.0` as `7`: a whole float is its integer, also in a table, a key or an option."""
    if text.endswith(".0") and is_whole_float(text):
        return "0" if text == "-0.0" else text.removesuffix(".0")
    return text


def text_of(value: Any, field: Any, limit: int) -> str | None:
    """An id or a label as its JSON text without quotes, or None if it is null or empty."""
    if type(value) is not str:
        value = scalar(value, field)
        if value is None:
            return None
        if type(value) is not str:
            value = spelled(value, field, limit)
    text: str = value
    if len(text) > limit:
        raise BadInput(
            f"field {show(field)} holds {show(text)}: {len(text)} characters, "
            f"and the limit is {limit}"
        )
    if text.isascii():
        return text if text else None
    if not is_unicode(text):
        raise BadInput(f"field {show(field)} holds {show(text)}, which is not valid Unicode")
    return unicodedata.normalize("NFC", text)


def spelled(value: Any, field: Any, limit: int) -> str:
    if type(value) is bool:
        return "true" if value else "false"
    if type(value) is float:
        if math.isinf(value):
            raise BadInput(f"field {show(field)} holds {value}: expected a finite number")
        if not (value.is_integer() and abs(value) < LARGEST_WHOLE):
            return msgspec.json.encode(value).decode()
        value = int(value)
    if value in NUMERALS:
        return NUMERALS[value]
    if value.bit_length() > 4 * limit:
        raise BadInput(f"field {show(field)} has more digits than the limit of {limit}")
    return str(value)


def weight_of(value: Any, field: Any) -> float:
    value = scalar(value, field)
    if value is None or value == "":
        return 1.0
    weight = number_in(value)
    if not weight >= 0:
        raise BadInput(
            f"the weight field {show(field)} holds {show(value)}: expected a number, 0 or more"
        )
    return row_weight(weight)


def seconds_of(value: Any, field: Any) -> float | None:
    """Seconds since 1970, from a date or from s, ms, µs or ns since then."""
    value = scalar(value, field)
    if value is None or (type(value) is str and not value):
        return None
    # A colon marks a date, and saves failing to read it as a number.
    seconds = math.nan if type(value) is str and ":" in value else number_in(value)
    # A number of 8 or 12 digits may be a count. One of 14 would lie centuries ahead.
    may_be_date = seconds == seconds if type(value) is str else 1e13 < seconds < 1e14
    if may_be_date and (moment := compact_moment(str(value))):
        return seconds_since_1970(moment)
    if -LARGEST_SECONDS * 1e9 < seconds < LARGEST_SECONDS * 1e9:
        while not -LARGEST_SECONDS < seconds < LARGEST_SECONDS:
            seconds /= 1000
        return seconds
    seconds = seconds_in_date(value) if type(value) is str else math.nan
    if seconds == seconds:
        return seconds
    problem = YEAR_LAST if type(value) is str and needs_order(value) else ""
    raise BadInput(
        f"the time field {show(field)} holds {show(value)}: {problem}give a date such as "
        "2026-03-01T12:00:00Z, or seconds or milliseconds since 1970"
    )


def number_in(value: Any) -> float:
    try:
        return math.nan if type(value) is bool else float(value)
    except (ValueError, OverflowError):
        return math.nan
