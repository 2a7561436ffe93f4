"""Turns a nested record into one flat dict, without its missing values.

What is left are numbers, booleans, strings, and lists of strings, which models read as tokens.
"""

from __future__ import annotations

from collections.abc import Mapping
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum
from typing import Any
from uuid import UUID

import cython
import numpy as np

from .errors import BadInput, show
from .limits import MAX_DEPTH, MAX_FIELDS, MAX_NAME_CHARACTERS
from .objects import as_fields

most_fields = MAX_FIELDS  # as a C integer


def flatten(record: Any, reserved: frozenset[Any], keep_odd: bool) -> dict[Any, Any]:
    """A new dict. Values under a reserved name (the label, the id) are copied as they are.

    So is an object of an unknown type if `keep_odd` is set. Otherwise it is refused.
    """
    if type(record) is not dict:
        record = as_fields(record)
        if not isinstance(record, Mapping):
            raise BadInput(f"expected an object of fields, got {show(record)}")
        record = dict(record)
    flat: dict[Any, Any] = cython.cast(dict, record).copy()
    others = None
    for name, value in flat.items():
        if type(name) is not str or not is_plain(value):
            if others is None:
                others = []
            others.append(name)
    if others is not None:
        flattener = Flattener(flat, reserved, keep_odd)
        for name, value in [(name, flat.pop(name)) for name in others]:
            flattener.add(plain_name(name), value, 1)
    if len(flat) > most_fields:
        raise too_many_fields()
    return flat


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
    if isinstance(value, (str, UUID)) or type(value).__name__ in ("Interval", "Period"):
        return str(value)
    if isinstance(value, timedelta):
        return value.total_seconds()
    if type(value).__name__ == "NAType":  # pandas' mark for a gap
        return None
    if isinstance(value, (date, time)):
        return None if value != value else value.isoformat()  # pandas' NaT is a date
    if isinstance(value, bytes):
        return value.decode("utf-8", "backslashreplace")
    raise BadInput(
        f"field {show(field)} holds {show(value)}: expected text, a number, a boolean or null"
    )


def is_plain(value: Any) -> bool:
    if type(value) is float:
        number = value
        return number == number
    if type(value) is str:
        return len(cython.cast(str, value)) > 0
    return type(value) is int or type(value) is bool


def without_gaps(items: Any) -> list[Any]:
    return [
        item for item in items if item is not None and (type(item) is not float or item == item)
    ]


def is_tokens(items: Any) -> bool:
    for item in items:
        if not isinstance(item, str):
            return False
    return len(items) > 0


def is_flat(fields: dict[Any, Any]) -> bool:
    """Whether `flatten` could have made this."""
    for name, value in fields.items():
        if not is_plain(value) and not (type(value) is list and is_tokens(value)):
            return False
        if type(name) is not str and plain_name(name) != name:
            return False
    return len(fields) <= most_fields


def plain_name(name: Any) -> Any:
    if type(name) is tuple:  # as river names an n-gram
        return tuple([scalar(part, name) for part in name])
    return scalar(name, name)


def too_many_fields() -> BadInput:
    return BadInput(f"the record has more fields than the limit of {MAX_FIELDS:,}")


class Flattener:
    """Objects give dotted names. So do lists, by position, unless they hold only strings."""

    def __init__(self, flat: dict[Any, Any], reserved: frozenset[Any], keep_odd: bool) -> None:
        self.flat = flat
        self.reserved = reserved
        self.keep_odd = keep_odd
        self.characters_left = MAX_NAME_CHARACTERS

    def add(self, name: Any, value: Any, depth: int) -> None:
        if value is None or is_plain(value) or name in self.reserved:
            self.put(name, value)
        elif type(value) is dict:
            self.descend(name, value.items(), depth)
        elif isinstance(value, (list, tuple)):
            present = without_gaps(value)
            if is_tokens(present):
                value = present
                self.put(name, [scalar(token, name) for token in value])
            else:
                self.descend(name, enumerate(value), depth)
        elif type(value) is np.ndarray:
            self.add(name, value.tolist(), depth)
        elif isinstance(value, Mapping):
            self.descend(name, value.items(), depth)
        elif isinstance(value, (set, frozenset)) and (is_tokens(value) or not value):
            self.add(name, sorted(value), depth)
        elif not isinstance(value, Enum) and (fields := as_fields(value)) is not value:
            self.descend(name, fields.items(), depth)
        else:
            try:
                value = scalar(value, name)
            except BadInput:
                if not self.keep_odd:
                    raise
            self.put(name, value)

    def descend(self, prefix: Any, items: Any, depth: int) -> None:
        if depth >= MAX_DEPTH:
            raise BadInput(f"field {show(prefix)} is nested past the limit of {MAX_DEPTH} levels")
        for key, value in items:
            name = f"{prefix}.{key}"
            self.characters_left -= len(name)
            if self.characters_left < 0:
                raise BadInput(
                    f"the record's dotted field names pass the limit of {MAX_NAME_CHARACTERS:,} "
                    f"characters at {show(name)}: ignore the field that holds them"
                )
            self.add(name, value, depth + 1)

    def put(self, name: Any, value: Any) -> None:
        # A CSV file cannot tell an empty text from a missing one, so no source may.
        if value is None or (type(value) is str and not value):
            return
        if name in self.flat:
            raise BadInput(f"two fields flatten to the name {show(name)}: rename one of them")
        if len(self.flat) >= most_fields:
            raise too_many_fields()
        self.flat[name] = value
