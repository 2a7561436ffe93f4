"""What may name a class, a field or a category, and the one order that such names sort in."""

from __future__ import annotations

from typing import Any

import numpy as np

NUMPY_SCALARS = (np.bool_, np.number, np.str_, np.bytes_)


def plain(key: Any) -> Any:
    """A numpy scalar as the Python value that it equals; anything else as it is."""
    if isinstance(key, NUMPY_SCALARS):
        return key.item()
    if type(key) is tuple:
        return tuple([plain(part) for part in key])
    return key


def is_missing(value: Any) -> bool:
    """None, NaN, and pandas' and numpy's own marks for a gap."""
    if value is None or type(value).__name__ == "NAType":
        return True
    differs = value != value
    return differs is True or differs is np.True_


def sort_key(key: Any) -> tuple[int, Any]:
    """Orders any mix of keys, the same way in every process."""
    key = plain(key)
    if isinstance(key, (int, float)):
        return 0, key
    if isinstance(key, str):
        return 1, key
    return 2, repr(key)


def distinct_names(keys: list[Any]) -> list[str]:
    """The keys as text, with quotes only where 1 and "1" would otherwise look the same."""
    names = [str(key) for key in keys]
    return names if len(set(names)) == len(names) else [repr(key) for key in keys]
