"""Turns a nested record into one flat dict of scalars, without its missing values."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import cython
import numpy as np

from ..errors import BadInput, show
from .limits import MAX_DEPTH, MAX_FIELDS, MAX_NAME_CHARACTERS

if not cython.compiled:
    from .values import scalar


def flatten(record: Any, reserved: frozenset[Any]) -> dict[Any, Any]:
    """A new dict. Values under a reserved name (the label, the id) are copied as they are."""
    if type(record) is dict:
        if is_flat(record):
            return dict(record)
    elif not isinstance(record, Mapping):
        raise BadInput(f"expected an object of fields, got {show(record)}")
    flattener = Flattener(reserved)
    for name, value in record.items():
        flattener.add(name if type(name) in (str, tuple) else scalar(name, name), value, 1)
    return flattener.flat


def is_flat(fields: dict[Any, Any]) -> bool:
    if len(fields) > MAX_FIELDS:
        return False
    for name, value in fields.items():
        if type(name) is not str:
            return False
        if type(value) is float:
            number = value
            if number != number:
                return False
        elif type(value) is not int and type(value) is not str and type(value) is not bool:
            return False
    return True


def is_text(items: Any) -> bool:
    return all(isinstance(item, str) for item in items)


class Flattener:
    """Objects give dotted names, a list of strings one text, and other lists numbered names."""

    def __init__(self, reserved: frozenset[Any]) -> None:
        self.reserved = reserved
        self.flat: dict[Any, Any] = {}
        self.fields_left = MAX_FIELDS
        self.characters_left = MAX_NAME_CHARACTERS

    def add(self, name: Any, value: Any, depth: int) -> None:
        kind = type(value)
        if kind is float or kind is int or kind is str or kind is bool or value is None:
            self.put(name, scalar(value, name))
        elif name in self.reserved:
            self.put(name, value)
        elif kind is dict or isinstance(value, Mapping):
            self.descend(name, value.items(), depth)
        elif kind is np.ndarray:
            self.add(name, value.tolist(), depth)
        elif not isinstance(value, (list, tuple)):
            self.put(name, scalar(value, name))
        elif value and is_text(value):
            self.put(name, " ".join(value))
        else:
            self.descend(name, enumerate(value), depth)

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
        if value is None:
            return
        if name in self.flat:
            raise BadInput(f"two fields flatten to the name {show(name)}: rename one of them")
        self.fields_left -= 1
        if self.fields_left < 0:
            raise BadInput(f"the record has more fields than the limit of {MAX_FIELDS:,}")
        self.flat[name] = value
