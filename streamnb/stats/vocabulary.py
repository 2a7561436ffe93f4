"""Numbers each token in the order that it came. A dict would take twice the room, and stall."""

from __future__ import annotations

import json
import os
from typing import Any

import cython
import numpy as np
from numpy.typing import NDArray

from ..errors import BadInput
from .arrays import State, fill, grown, integers, stored, used
from .keys import plain

MASK = 0xFFFFFFFFFFFFFFFF
CACHED = 20_000  # About as many tokens as a processor's cache holds.
NOT_TEXT = b"\xff"  # No UTF-8 starts with this.


class Vocabulary:
    """An open-addressing table from a token's key to its slot, with the tokens' names beside it.

    `table` holds a slot plus one. A slot that was closed has the key 0, which nothing matches.
    """

    def __init__(self) -> None:
        self.count = self.touched = self.closed = self.moved = 0
        self.keys = integers(8, dtype=np.ulonglong)
        self.name_ends = integers(11, dtype=np.longlong)
        self.letters = integers(64, dtype=np.uint8)
        self.table = self.larger = integers(16)
        self.bits = 4
        # Secret, so that no sender can choose words that pile up in one place. No result shows it.
        self.salt = int.from_bytes(os.urandom(8)) | 1

    def home(self, key: int, bits: int) -> int:
        key = (key * self.salt) & MASK
        return (((key ^ (key >> 32)) * self.salt) & MASK) >> (64 - bits)

    @cython.boundscheck(False)
    def find(self, key: int) -> int:
        """The key's slot, or -1."""
        position = self.home(key, self.bits)
        while self.table[position] and self.keys[self.table[position] - 1] != key:
            position = (position + 1) & (len(self.table) - 1)
        return self.table[position] - 1

    def find_all(self, keys: memoryview[int], size: int, slots: memoryview[int]) -> None:
        self.warm(keys, size)
        for i in range(size):
            slots[i] = self.find(keys[i])

    def warm(self, keys: memoryview[int], size: int) -> None:
        """Touch what `find` will read for these keys, so that the waits for memory overlap."""
        if self.count > CACHED:
            for i in range(size):
                self.touched ^= self.table[self.home(keys[i], self.bits)]
            for i in range(size):
                self.touched ^= self.keys[max(self.table[self.home(keys[i], self.bits)] - 1, 0)]

    def open(self, key: int, name: bytes) -> int:
        """The next slot, for a key that has none."""
        slot = self.count
        self.reserve(1, len(name))
        self.write(slot, key, name)
        self.count += 1
        if 2 * self.count > len(self.table):
            self.move_some()
        return slot

    def reserve(self, slots: int, letters: int) -> None:
        """Room for this many more."""
        slots += self.count
        letters += self.name_ends[self.count]
        if slots > len(self.keys):
            self.keys = grown(self.keys, slots)
        if slots >= len(self.name_ends):
            self.name_ends = grown(self.name_ends, slots + 1)
        if letters > len(self.letters):
            self.letters = grown(self.letters, letters)

    def open_integers(self, first_key: int, slots: memoryview[int]) -> int:
        """Find or open a slot for each of 0, 1, 2 and so on. Returns how many it opened."""
        new = 0
        for number in range(len(slots)):
            slots[number] = self.find(first_key + number)
            new += slots[number] < 0
        if new > 0:
            self.reserve(new, new * len(spelled(len(slots))))
            if 2 * (self.count + new) > len(self.table):
                self.rebuild_table(self.count + new)
            for number in range(len(slots)):
                if slots[number] < 0:
                    slots[number] = self.count
                    self.write_integer(self.count, first_key + number, number)
                    self.count += 1
        return new

    def write_integer(self, slot: int, key: int, number: int) -> None:
        """As it is `spelled`, with no object made on the way."""
        start = self.name_ends[slot]
        end, rest = start + 2, number // 10
        while rest > 0:
            end, rest = end + 1, rest // 10
        self.letters[start] = 0xFF
        for position in range(end - 1, start, -1):
            self.letters[position] = ord("0") + number % 10
            number //= 10
        self.name_ends[slot + 1] = end
        self.keys[slot] = key
        self.place(slot, self.table, self.bits)

    def rebuild_table(self, room: int) -> None:
        self.bits, self.moved = max(4, int(2 * room).bit_length()), 0
        self.table = self.larger = integers(2 ** int(self.bits))
        for slot in range(self.count):
            self.place(slot, self.table, self.bits)

    def close(self, slot: int) -> None:
        self.keys[slot] = 0
        self.closed += 1

    def replace(self, slot: int, key: int, name: bytes) -> None:
        """Give a slot to another token, whose name is as long as the old one."""
        self.displace(slot, self.table, self.bits)
        if slot < self.moved:
            self.displace(slot, self.larger, self.bits + 1)
        self.write(slot, key, name)
        if slot < self.moved:
            self.place(slot, self.larger, self.bits + 1)

    def write(self, slot: int, key: int, name: bytes) -> None:
        end = self.name_ends[slot]
        for letter in name:
            self.letters[end] = letter
            end += 1
        self.name_ends[slot + 1] = end
        self.keys[slot] = key
        self.place(slot, self.table, self.bits)

    def displace(self, slot: int, table: memoryview[int], bits: int) -> None:
        """Take a slot out, and move up the entries that had to pass it."""
        mask = len(table) - 1
        hole = self.home(self.keys[slot], bits)
        while table[hole] != slot + 1:
            hole = (hole + 1) & mask
        position = (hole + 1) & mask
        while table[position]:
            home = self.home(self.keys[table[position] - 1], bits)
            if (position - home) & mask >= (position - hole) & mask:
                table[hole] = table[position]
                hole = position
            position = (position + 1) & mask
        table[hole] = 0

    def place(self, slot: int, table: memoryview[int], bits: int) -> None:
        if self.keys[slot] != 0:
            position = self.home(self.keys[slot], bits)
            while table[position]:
                position = (position + 1) & (len(table) - 1)
            table[position] = slot + 1

    def move_some(self) -> None:
        """Fill the next table a few slots at a time, so that no one call waits for all of them.

        First its memory is touched, 4 kB a call, while `moved` counts up to 0. The system may clear
        2 MB at each first touch, and a few slots would land in as many places.
        """
        if len(self.larger) == len(self.table):
            self.larger = grown(integers(1), 2 * len(self.table))  # Not in huge pages.
            self.moved = -(len(self.larger) >> 10)
        if self.moved < 0:
            self.moved += 1
            self.larger[-self.moved << 10] = 0
        else:
            stop = min(self.moved + 16, self.count)
            for slot in range(self.moved, stop):
                self.place(slot, self.larger, self.bits + 1)
            self.moved = stop
        if self.moved == self.count:
            self.table = self.larger
            self.bits += 1
            self.moved = 0

    def spelling(self, slot: int) -> bytes:
        return bytes(self.letters[self.name_ends[slot] : self.name_ends[slot + 1]])

    def name(self, slot: int) -> Any:
        spelling = self.spelling(slot)
        try:
            if spelling.startswith(NOT_TEXT):
                return with_tuples(json.loads(spelling[1:]))
            return spelling.decode("utf-8", "surrogatepass")
        except (ValueError, RecursionError):  # Only a forged snapshot holds such a name.
            return spelling

    def open_slots(self) -> NDArray[np.intp]:
        return np.flatnonzero(used(self.keys, self.count))

    def state(self) -> State:
        """The open slots, in order."""
        keys = used(self.keys, self.count)
        lengths = np.diff(used(self.name_ends, self.count + 1)).astype(np.int32)
        letters = used(self.letters, self.name_ends[self.count])
        if self.closed:
            kept = keys != 0
            keys, letters, lengths = keys[kept], letters[np.repeat(kept, lengths)], lengths[kept]
        return {"keys": keys.astype(np.uint64), "lengths": lengths, "letters": letters.copy()}

    def restore(self, state: State) -> None:
        """Fill a vocabulary that is still empty."""
        count = len(state["keys"])
        keys = stored(state, "keys", np.uint64, (count,), lowest=1)
        ends = np.cumsum(stored(state, "lengths", np.int32, (count,)), dtype=np.longlong)
        letters = stored(state, "letters", np.uint8, (int(ends[count - 1]) if count else 0,))
        self.reserve(count, len(letters))
        fill(self.keys, keys)
        fill(self.name_ends, np.append(0, ends))
        fill(self.letters, letters)
        self.rebuild_table(count)
        for slot in range(count):
            if self.find(self.keys[slot]) >= 0:
                raise BadInput("the stored tokens repeat")
            self.place(slot, self.table, self.bits)
        self.count = count


def spelled(name: Any) -> bytes:
    """A token or category in the form that a vocabulary keeps."""
    if type(name) is not str and type(name) is not int:
        name = plain(name)
    if isinstance(name, str):
        return name.encode("utf-8", "surrogatepass")
    if isinstance(name, float) and name.is_integer():
        name = int(name)
    if isinstance(name, int) and name.bit_length() > 1000:
        return hex(name).encode()
    return NOT_TEXT + (str(name) if type(name) is int else json.dumps(name, default=repr)).encode()


def with_tuples(value: Any) -> Any:
    return tuple([with_tuples(part) for part in value]) if isinstance(value, list) else value
