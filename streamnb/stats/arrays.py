"""Flat storage: numpy arrays, held as memoryviews.

Compiled code indexes a memoryview in C. Interpreted code gets plain Python numbers from it,
so both compute the same bits.
"""

from __future__ import annotations

import contextlib
import math
import mmap
import operator
import weakref
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..errors import BadInput

State = dict[str, Any]

# Fading stops here, so that a weight never underflows to zero.
FAINTEST = 1e-150

LARGE = 2**21  # Bytes. Copying a smaller table takes about a millisecond at most.
RESERVED = 2**30
reservations: weakref.WeakValueDictionary[int, mmap.mmap] = weakref.WeakValueDictionary()


def view(array: NDArray[Any]) -> memoryview[Any]:
    return np.ascontiguousarray(array).data


def floats(*shape: int) -> memoryview[float]:
    return view(np.zeros(shape))


def integers(*shape: int, dtype: DTypeLike = np.int32) -> memoryview[int]:
    return view(np.zeros(shape, dtype))


def grown(old: memoryview[Any], *needed: int) -> memoryview[Any]:
    """The same values with at least the needed room on the leading axes. New cells are zero.

    It takes the place of `old`, whose memory it may share.
    """
    before = old.shape or ()
    if not any(map(operator.gt, needed, before)):
        return old
    array, shape = np.asarray(old), list(before)
    for axis, size in enumerate(needed):
        if size > shape[axis]:
            shape[axis] = max(size, shape[axis] + shape[axis] // 4 + 2)
    size = math.prod(shape) * array.itemsize
    if size >= LARGE and tuple(shape[1:]) == before[1:] and hasattr(mmap, "MAP_PRIVATE"):
        with contextlib.suppress(OSError):  # Where addresses are rationed, it is copied.
            return view(lengthened(array, shape, size))
    larger = np.zeros(shape, array.dtype)
    larger[tuple(map(slice, before))] = array
    return larger.data


def lengthened(array: NDArray[Any], shape: list[int], size: int) -> NDArray[Any]:
    """Further into a range of addresses that was set aside, so that no call waits for a copy.

    A page of that range takes no memory until it is written to.
    """
    pages = reservations.get(array.ctypes.data)
    if pages is not None and size <= len(pages):
        return np.ndarray(shape, array.dtype, pages)
    pages = mmap.mmap(-1, max(RESERVED, 4 * size), flags=mmap.MAP_PRIVATE)
    longer = np.ndarray(shape, array.dtype, pages)
    longer[: len(array)] = array
    reservations[longer.ctypes.data] = pages
    return longer


def used(storage: memoryview[Any], *sizes: int) -> NDArray[Any]:
    """The part in use, as an array that shares the storage's memory."""
    return np.asarray(storage)[tuple([slice(size) for size in sizes])]


def fill(storage: memoryview[Any], values: NDArray[Any]) -> None:
    used(storage, *values.shape)[...] = values


def add_table(
    storage: memoryview[float],
    other: memoryview[float],
    rows: list[int],
    columns: list[int],
    factor: float,
) -> None:
    """Add another table times `factor`. The lists give its indices here, or -1 for a row."""
    here = np.array(rows, np.intp)
    added = used(other, len(rows), len(columns))[here >= 0] * factor
    np.asarray(storage)[np.ix_(here[here >= 0], np.array(columns, np.intp))] += added


def drop_column(storage: memoryview[Any], column: int, axis: int = -1) -> None:
    array = np.moveaxis(np.asarray(storage), axis, -1)
    array[..., column:-1] = array[..., column + 1 :]
    array[..., -1] = 0


def faded(weights: NDArray[np.float64], factor: float) -> NDArray[np.float64]:
    return np.where(weights > 0, np.maximum(weights * factor, FAINTEST), 0.0)


def stored(
    state: State,
    name: str,
    dtype: DTypeLike,
    shape: tuple[int, ...],
    lowest: float = 0,
    highest: float = 1e300,
) -> NDArray[Any]:
    """An array of a saved state, once it is known to be what this code would have saved."""
    array = state[name]
    if not isinstance(array, np.ndarray) or array.dtype != dtype or array.shape != shape:
        raise BadInput(f"the stored {name} are not {np.dtype(dtype)} values of shape {shape}")
    if array.size and not lowest <= array.min().item() <= array.max().item() <= highest:
        raise BadInput(f"the stored {name} are not all between {lowest} and {highest}")
    return array
