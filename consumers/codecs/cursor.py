"""What Avro's and Protobuf's bytes have in common: their integers, and a record's limits."""

from __future__ import annotations

from streamnb.errors import BadInput

from .logical import MAX_VALUES


class Cursor:
    """A place in one message. `name` is its schema's."""

    def __init__(self, name: str) -> None:
        self.name = name

    def begin(self, data: bytes) -> None:
        self.data, self.at, self.values_left = data, 0, MAX_VALUES

    def count(self, values: int) -> None:
        self.values_left -= values
        if self.values_left < 0:
            raise BadInput(f"the record has more values than the limit of {MAX_VALUES:,}")

    def varint(self) -> int:
        """Seven bits a byte, the lowest first."""
        bits = 0
        for place in range(10):
            byte = self.data[self.skip(1)]
            if place == 9 and byte > 1:
                break
            bits |= (byte & 127) << (7 * place)
            if byte < 128:
                return bits
        raise self.misfit("an integer has more than 64 bits")

    def integer(self) -> int:
        """The lowest bit is the sign."""
        bits = self.varint()
        half = bits >> 1
        return -half - 1 if bits & 1 else half

    def index(self, choices: int) -> int:
        index = self.integer()
        if not 0 <= index < choices:
            raise self.misfit(f"there is no choice {index} among {choices}")
        return index

    def skip(self, size: int) -> int:
        """Moves past so many bytes, and returns where they start."""
        start = self.at
        if not 0 <= size <= len(self.data) - start:
            raise self.misfit(f"{size:,} bytes are called for, and {len(self.data) - start:,} left")
        self.at = start + size
        return start

    def misfit(self, problem: str) -> BadInput:
        return BadInput(f"the record does not fit {self.name}: at byte {self.at:,}, {problem}")
