"""Finds an id's address on disk, in about 12 bytes of memory for each id.

An id has a level and a fingerprint, which are the same in every process and are stored with the
events. The index holds no ids, so the caller reads each address that it offers.
"""

from __future__ import annotations

import math
import os
from array import array
from typing import Any

import cython

if not cython.compiled:
    from math import log

    from ...stats.hashing import span_key

LOW_BITS = 2**32 - 1
# Each level holds about 1/STEPS of the ids that are on it or above.
STEPS = 1024
LEVELS = int(STEPS * math.log(2.0**33)) + 1
SMALLEST = 8
# So that no choice of ids crowds one stretch of a table.
SALT = int.from_bytes(os.urandom(4)) | 1


def level_of(id: str) -> int:
    """exp(-n / STEPS) of all ids reach level n."""
    mixed = 0x4F1BBCDC
    for character in id:
        mixed = ((mixed ^ ord(character)) * 0x01000193) & LOW_BITS
    mixed = ((mixed ^ (mixed >> 16)) * 0x2C1B3C6D) & LOW_BITS
    mixed = ((mixed ^ (mixed >> 15)) * 0x297A2D39) & LOW_BITS
    level: int = cython.cast(cython.Py_ssize_t, -STEPS * log((mixed + 0.5) / (LOW_BITS + 1.0)))
    return level


def fingerprint_of(id: str) -> int:
    return span_key(id, 0, len(id), 0) >> 32


class LevelIndex:
    """One level's hash table, with linear probing. A cell is a fingerprint above an address.

    No address is 0. Each level grows by itself, so none takes long.
    """

    def __init__(self) -> None:
        self.cells: Any = array("Q", bytes(8 * SMALLEST))
        self.size = SMALLEST
        self.count = 0

    def home(self, fingerprint: int) -> int:
        return (((fingerprint * SALT) & LOW_BITS) * self.size) >> 32

    def after(self, at: int) -> int:
        return at + 1 if at + 1 < self.size else 0

    def address(self, fingerprint: int, skipped: int) -> int:
        """The next address with this fingerprint after so many, or 0."""
        at = self.home(fingerprint)
        while self.cells[at] != 0:
            if self.cells[at] >> 32 == fingerprint:
                if skipped == 0:
                    found: int = self.cells[at] & LOW_BITS
                    return found
                skipped -= 1
            at = self.after(at)
        return 0

    def addresses(self) -> list[int]:
        return [self.cells[at] & LOW_BITS for at in range(self.size) if self.cells[at] != 0]

    def add(self, fingerprint: int, address: int) -> None:
        self.count += 1
        if 5 * self.count > 4 * self.size:
            self.resize()
        self.insert(fingerprint << 32 | address)

    def insert(self, cell: int) -> None:
        at = self.home(cell >> 32)
        while self.cells[at] != 0:
            at = self.after(at)
        self.cells[at] = cell

    def remove(self, fingerprint: int, address: int) -> None:
        gap = self.home(fingerprint)
        while self.cells[gap] != fingerprint << 32 | address:
            if self.cells[gap] == 0:
                raise LookupError("the event is not in the index")
            gap = self.after(gap)
        # Later cells move back, unless that would put them before their home.
        at = self.after(gap)
        while self.cells[at] != 0:
            home = self.home(self.cells[at] >> 32)
            if (home <= gap or home > at) if gap < at else at < home <= gap:
                self.cells[gap], gap = self.cells[at], at
            at = self.after(at)
        self.cells[gap] = 0
        self.count -= 1
        if self.size > SMALLEST and 4 * self.count < self.size:
            self.resize()

    def resize(self) -> None:
        cells, size = self.cells, self.size
        self.size = max(SMALLEST, self.count * 7 // 4)
        self.cells = array("Q", [0]) * self.size
        for at in range(size):
            if cells[at] != 0:
                self.insert(cells[at])
