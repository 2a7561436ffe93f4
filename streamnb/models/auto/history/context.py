"""What history said of one event. Packed, it waits with the event until its label comes.

Each value is stored beside the hash of its name, so that it still makes sense to a model that has
found more entities since, or was rolled back.
"""

from __future__ import annotations

from typing import Any

import cython
import numpy as np

from ....stats.arrays import integers
from ....stats.hashing import key_of

if not cython.compiled:
    MISSING = -(2**31)

# A value is a whole number of these steps, so that what is learned is exactly what was predicted.
STEPS = 4096.0
LARGEST = 10_000.0


class Context:
    def __init__(self, names: list[Any]) -> None:
        self.names = names
        self.size = len(names)
        self.codes = np.array([code_of(name) for name in names], np.int32).data
        self.values = integers(self.size)
        self.buffer = bytearray(8 * self.size)
        self.clear()

    def clear(self) -> None:
        for i in range(self.size):
            self.values[i] = MISSING

    def put(self, i: int, number: float) -> None:
        """NaN is left missing."""
        if number == number:
            self.values[i] = cython.cast(
                cython.longlong, min(max(number, -LARGEST), LARGEST) * STEPS
            )

    def number(self, i: int) -> float:
        return self.values[i] / STEPS

    def pack(self) -> bytes:
        end = 0
        for i in range(self.size):
            if self.values[i] != MISSING:
                for byte in range(4):
                    self.buffer[end + byte] = (self.codes[i] >> 8 * byte) & 255
                    self.buffer[end + 4 + byte] = (self.values[i] >> 8 * byte) & 255
                end += 8
        return bytes(self.buffer[:end]) if end else b""

    def unpack(self, packed: bytes) -> None:
        """A name that is unknown here is passed over."""
        self.clear()
        i = 0
        for start in range(0, len(packed) - 7, 8):
            code = integer_at(packed, start)
            for _ in range(self.size):  # The names mostly come in this order.
                if self.codes[i] == code:
                    self.values[i] = integer_at(packed, start + 4)
                    break
                i = i + 1 if i + 1 < self.size else 0


def code_of(name: Any) -> int:
    """31 bits, the same in every process."""
    return key_of(name, 0) >> 33


def integer_at(packed: bytes, start: int) -> int:
    top = packed[start + 3]
    low = packed[start] | packed[start + 1] << 8 | packed[start + 2] << 16
    return (top - 256 if top > 127 else top) * 2**24 + low
