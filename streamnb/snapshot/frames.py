"""The container: magic bytes, a format version, frames of known length, then a checksum."""

from __future__ import annotations

import hashlib
import os
import struct
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from ..errors import StreamnbError

MAGIC = b"\x89STRMNB\n"
FORMAT = 1
HEADER = struct.Struct("<8sI")
LENGTH = struct.Struct("<Q")
CHECKSUM_BYTES = 32
BLOCK = 1 << 20


class SnapshotError(StreamnbError, ValueError):
    """A snapshot is truncated, altered, foreign, or from a newer streamnb."""


def write_frames(file: BinaryIO, frames: Iterable[bytes]) -> None:
    checksum = hashlib.sha256()

    def write(data: bytes) -> None:
        checksum.update(data)
        file.write(data)

    write(HEADER.pack(MAGIC, FORMAT))
    for frame in frames:
        write(LENGTH.pack(len(frame)))
        write(frame)
    write(LENGTH.pack(0))
    file.write(checksum.digest())


def read_frames(file: BinaryIO, name: str) -> Iterator[bytes]:
    """Yields nothing until the whole file has been verified."""
    for start, length in verified_frames(file, name):
        file.seek(start)
        yield file.read(length)


def verified_frames(file: BinaryIO, name: str) -> list[tuple[int, int]]:
    """The start and length of each frame."""
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    header = file.read(HEADER.size)
    cut_short = SnapshotError(
        f"{name} is {'cut short' if size else 'empty'}: copy it again, or use an earlier snapshot"
    )
    if not MAGIC.startswith(header[: len(MAGIC)]):
        raise SnapshotError(
            f"{name} is not a streamnb snapshot: give a file from `replay --save`, "
            "`export` or `streamnb.save`"
        )
    if len(header) < HEADER.size:
        raise cut_short
    version = HEADER.unpack(header)[1]
    if version > FORMAT:
        raise SnapshotError(
            f"{name} has snapshot format {version}, and this streamnb reads format {FORMAT}: "
            "upgrade streamnb"
        )

    frames = []
    position = HEADER.size
    while True:
        if position + LENGTH.size + CHECKSUM_BYTES > size:
            raise cut_short
        file.seek(position)
        (length,) = LENGTH.unpack(file.read(LENGTH.size))
        position += LENGTH.size
        if length == 0:
            break
        frames.append((position, length))
        position += length

    checksum = hashlib.sha256()
    file.seek(0)
    for start in range(0, position, BLOCK):
        checksum.update(file.read(min(BLOCK, position - start)))
    if file.read(CHECKSUM_BYTES + 1) != checksum.digest():
        raise SnapshotError(
            f"{name} is damaged, as its checksum does not match: "
            "copy it again, or use an earlier snapshot"
        )
    return frames
