"""Whether a batch names its columns as the model does. If not, each answer would be the prior."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

from ...errors import BadInput, show
from ..fields import Fields
from .inputs import is_array, is_frame, is_record_array
from .steps import Rows
from .table import Table

SHOWN_NAMES = 6


def check_array(X: Any, known: Sequence[Any]) -> None:
    if isinstance(known[0], str) and not is_frame(X) and is_array(X):
        raise BadInput(
            f"the columns of X have no names, and the model knows its fields by name, "
            f"{listing(known)}: give a data frame or a list of dicts"
        )


def check_texts(rows: Rows, known: Sequence[Any]) -> None:
    """For a model that reads a bare text as the field "text"."""
    if isinstance(rows, list) and "text" not in known and all(type(row) is str for row in rows):
        raise BadInput(
            f"X holds bare texts, which are read as the field 'text', and the model knows only "
            f"{listing(known)}: give a data frame or a list of dicts"
        )


def has_names(X: Any) -> bool:
    return is_frame(X) or is_record_array(X)


def field_names(X: Any, rows: Rows) -> Sequence[Any]:
    """A frame's columns. A list of records has none, since each may have fields of its own."""
    return rows.names if has_names(X) and isinstance(rows, Table) else []


def has_any_field(fields: Fields, columns: Sequence[Any]) -> bool:
    if any(fields.find(name) >= 0 for name in columns):
        return True
    nested = tuple(f"{name}." for name in columns)
    return any(isinstance(name, str) and name.startswith(nested) for name in fields.names)


def mismatch(given: Sequence[Any], known: Sequence[Any]) -> BadInput:
    if known[0] == 0 and isinstance(given[0], str):
        return BadInput(
            f"the columns of X have names, {listing(given)}, and the model learned from an array, "
            f"whose columns are numbered {listing(known)}: give an array"
        )
    return BadInput(
        f"X has the columns {listing(given)}, and the model knows none of them, only "
        f"{listing(known)}: rename the columns, or give a list of dicts if all are really new"
    )


def listing(names: Sequence[Any]) -> str:
    shown = ", ".join(show(name) for name in itertools.islice(names, SHOWN_NAMES))
    return shown if len(names) <= SHOWN_NAMES else f"{shown} and more"
