"""64-bit keys for tokens and categories. Snapshots store them, so they must never change.

Values that Python holds equal, such as 1, 1.0 and True, get the same key. No key is 0.
"""

from __future__ import annotations

from typing import Any

import cython

from ..errors import BadInput, show
from .keys import plain

MASK = 0xFFFFFFFFFFFFFFFF
ODD = 0x9E3779B97F4A7C15
MIDDLE = 0x8000000000000000
WIDE = 1 << 62
EXACT = 2.0**53  # A float holds every integer up to here.
LEAST_EXACT, MOST_EXACT = -int(EXACT), int(EXACT)

# Marks that no character has, so that values of different types differ.
TEXT, TUPLE, OTHER = 0x200001, 0x200002, 0x200003


def mixed(key: int, part: int) -> int:
    key = ((key ^ part) * ODD) & MASK
    return (key ^ (key >> 32)) or 1


def span_key(text: str, start: int, stop: int, seed: int) -> int:
    """The key of `text[start:stop]`, without building that string."""
    key = mixed(seed, TEXT)
    for position in range(start, stop):
        key = mixed(key, ord(text[position]))
    return key


def whole_key(whole: int, seed: int) -> int:
    """Keys keep the order of integers, and so of a matrix's columns."""
    return ((seed + MIDDLE + whole) & MASK) or 1


def is_whole(number: float) -> bool:
    """Whether it is an integer that a float holds exactly."""
    return -EXACT <= number <= EXACT and cython.cast(cython.longlong, number) == number


def fits_float(whole: int) -> bool:
    return LEAST_EXACT <= whole <= MOST_EXACT


def all_fit_floats(integers: Any) -> bool:
    """Of a numpy array."""
    return fits_float(int(integers.min(initial=0))) and fits_float(int(integers.max(initial=0)))


def key_of(value: Any, seed: int) -> int:
    if type(value) is str:
        return span_key(value, 0, len(value), seed)
    if type(value) is int and -WIDE < value < WIDE:
        return whole_key(value, seed)
    if isinstance(value, tuple):
        key = mixed(seed, TUPLE)
        for part in value:
            key = mixed(key_of(part, key), TUPLE)
        return key
    return other_key(plain(value), seed)


def other_key(value: Any, seed: int) -> int:
    if isinstance(value, str):
        return key_of(str.__str__(value), seed)
    if isinstance(value, int) or (isinstance(value, float) and value.is_integer()):
        whole = int(value)
        return key_of(whole, seed) if abs(whole) < WIDE else key_of(hex(whole), mixed(seed, OTHER))
    kind: Any = type(value)
    if kind.__hash__ is None or kind is frozenset or kind.__repr__ is object.__repr__:
        raise BadInput(
            f"{show(value)} cannot be a token or a category: "
            "give a string, a number, a boolean or a tuple of them"
        )
    return key_of(repr(value), mixed(seed, OTHER))
