"""How a payload of any size travels: as numbered, checksummed parts of one Kafka message each."""

import struct
from collections.abc import Iterator
from typing import NamedTuple
from zlib import crc32

from streamnb.errors import StreamnbError

MAGIC = b"\x89SNB"
FORMAT = 2
PART_BYTES = 512 * 1024
PREFIX = struct.Struct("<4sI")  # the magic bytes, and the CRC-32 of all that follows
HEADER = struct.Struct("<H16sII")  # the format, the payload's id, this part's index, their count


class Damaged(StreamnbError):
    """A message of the journal or of the snapshots cannot be read."""


class Foreign(Damaged):
    """The message was not written by streamnb."""


class OutOfTurn(Damaged):
    """The part is sound, but the one before it has not been read."""


class Payload(NamedTuple):
    id: bytes
    first_offset: int
    data: bytes


def split(id: bytes, data: bytes) -> Iterator[bytes]:
    starts = range(0, len(data), PART_BYTES)
    for index, start in enumerate(starts):
        header = HEADER.pack(FORMAT, id, index, len(starts))
        piece = memoryview(data)[start : start + PART_BYTES]
        yield b"".join((PREFIX.pack(MAGIC, crc32(piece, crc32(header))), header, piece))


class Assembler:
    """Puts payloads together again. The parts of different writers may be interleaved."""

    def __init__(self) -> None:
        self.unfinished: dict[bytes, tuple[int, list[memoryview]]] = {}

    def add(self, offset: int, message: bytes | None) -> Payload | None:
        """Return the payload that this part completes."""
        if message is None or not message.startswith(MAGIC):
            raise Foreign("it was not written by streamnb")
        if len(message) < PREFIX.size + HEADER.size:
            raise Damaged("it is cut short")
        body = memoryview(message)[PREFIX.size :]
        if PREFIX.unpack_from(message)[1] != crc32(body):
            raise Damaged("its checksum does not match")
        version, id, index, count = HEADER.unpack_from(body)
        if version > FORMAT:
            raise StreamnbError(
                f"the app's topics hold format {version}, and this streamnb reads format "
                f"{FORMAT}: upgrade streamnb"
            )
        first_offset, pieces = self.unfinished.pop(id, (offset, []))
        if index != len(pieces) or index >= count:
            raise OutOfTurn(f"it is part {index + 1} of {count}, after {len(pieces)} parts")
        pieces.append(body[HEADER.size :])
        if len(pieces) == count:
            return Payload(id, first_offset, b"".join(pieces))
        self.unfinished[id] = first_offset, pieces
        return None
