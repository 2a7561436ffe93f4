"""Records that are objects: dataclasses, pydantic models, msgspec structs and attrs classes."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Mapping
from typing import Any

import msgspec


def as_fields(value: Any) -> Any:
    """Such an object's fields as a dict, by their Python names. Any other value as it is."""
    names = declared_names(type(value))  # type: ignore[arg-type]
    if names is None:
        return value
    fields = {name: getattr(value, name, None) for name in names}
    fields.update(getattr(value, "__pydantic_extra__", None) or ())
    return {name: field for name, field in fields.items() if field is not msgspec.UNSET}


@functools.lru_cache(256)
def declared_names(kind: Any) -> tuple[str, ...] | None:
    if issubclass(kind, Mapping):
        return None
    if dataclasses.is_dataclass(kind):
        return tuple(field.name for field in dataclasses.fields(kind))
    if hasattr(kind, "__attrs_attrs__"):
        return tuple(field.name for field in kind.__attrs_attrs__)
    for attribute in ("__struct_fields__", "model_fields"):
        if hasattr(kind, attribute):
            return tuple(getattr(kind, attribute))
    return None
