"""Reads single values: a feature, an id or a label, a weight, a time."""

from __future__ import annotations

import math
from datetime import UTC, date, datetime
from datetime import time as time_of_day
from decimal import Decimal
from enum import Enum
from typing import Any
from uuid import UUID

import cython
import msgspec
import numpy as np

from ..errors import BadInput, show
from .packing import is_unicode

if not cython.compiled:
    from ..models.core import row_weight

# As seconds this is the year 5138, and as milliseconds 1973, so the size tells the unit.
LARGEST_SECONDS = 1e11


def scalar(value: Any, field: Any) -> Any:
    """The value as None, a bool, an int, a float or a str. NaN is None: both mean missing."""
    kind = type(value)
    if kind is str or kind is int or kind is bool or value is None:
        return value
    if kind is float:
        return None if value != value else value
    if isinstance(value, Enum):
        return scalar(value.value, field)
    if isinstance(value, np.datetime64):
        return scalar(value.astype("datetime64[us]").item(), field)
    if isinstance(value, np.bool_):
        return bool(value)
    if isinstance(value, (int, np.integer)) and not isinstance(value, np.timedelta64):
        return int(value)
    if isinstance(value, Decimal):
        if value.is_finite() and value.as_tuple().exponent == 0:
            return int(value)
        return None if value.is_nan() else float(value)
    if isinstance(value, (float, np.floating)):
        return scalar(float(value), field)
    if isinstance(value, (str, UUID)):
        return str(value)
    if isinstance(value, (date, time_of_day)):
        return None if value != value else value.isoformat()  # pandas' NaT is a date
    if isinstance(value, bytes):
        return value.decode("utf-8", "backslashreplace")
    raise BadInput(
        f"field {show(field)} holds {show(value)}: expected text, a number, a boolean or null"
    )


def text_of(value: Any, field: Any, limit: int) -> str | None:
    """An id or a label as its JSON text without quotes, or None if it is null or empty."""
    if type(value) is not str:
        value = scalar(value, field)
        if value is None:
            return None
        if type(value) is bool:
            return "true" if value else "false"
        if type(value) is not str:
            if type(value) is float and math.isinf(value):
                raise BadInput(f"field {show(field)} holds {value}: expected a finite number")
            if type(value) is int and value.bit_length() > 4 * limit:
                raise BadInput(f"field {show(field)} has more digits than the limit of {limit}")
            value = msgspec.json.encode(value).decode()
    text: str = value
    if len(text) > limit:
        raise BadInput(
            f"field {show(field)} holds {show(text)}: {len(text)} characters, "
            f"and the limit is {limit}"
        )
    if not text.isascii() and not is_unicode(text):
        raise BadInput(f"field {show(field)} holds {show(text)}, which is not valid Unicode")
    return text if text else None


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
    """Seconds since the epoch, from an ISO 8601 date or from s, ms, µs or ns since the epoch."""
    value = scalar(value, field)
    if value is None or value == "":
        return None
    # A colon or an inner dash marks a date, and saves failing to read it as a number.
    is_date = type(value) is str and (":" in value or value[4:5] == "-")
    seconds = seconds_in_date(value) if is_date else number_in(value)
    if not abs(seconds) < LARGEST_SECONDS * 1e9:
        raise BadInput(
            f"the time field {show(field)} holds {show(value)}: expected a date such as "
            "2026-03-01T12:00:00Z, or seconds or milliseconds since 1970"
        )
    while not is_date and abs(seconds) >= LARGEST_SECONDS:
        seconds /= 1000
    return seconds


def number_in(value: Any) -> float:
    try:
        return math.nan if type(value) is bool else float(value)
    except (ValueError, OverflowError):
        return math.nan


def seconds_in_date(text: str) -> float:
    try:
        moment = datetime.fromisoformat(text.strip())
    except ValueError:
        return math.nan
    # Never the machine's own zone: two workers must read one record alike.
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
