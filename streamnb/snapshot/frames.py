"""The container: magic bytes, a format version, frames of known length, then a checksum."""

from __future__ import annotations

import hashlib
import os
import struct
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from ..errors import StreamnbError

MAGIC = b"\x89STRMNB\n"
FORMAT = 2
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


def read_frames(file: BinaryIO, name: str) -> tuple[int, Iterator[bytes]]:
    """The file's format and its frames, once all of it has been verified."""
    version, places = verified_frames(file, name)

    def frames() -> Iterator[bytes]:
        for start, length in places:
            file.seek(start)
            yield file.read(length)

    return version, frames()


def verified_frames(file: BinaryIO, name: str) -> tuple[int, list[tuple[int, int]]]:
    """The file's format, and the start and length of each frame."""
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
    if not 1 <= version <= FORMAT:
        raise SnapshotError(
            f"{name} has snapshot format {version}, and this streamnb reads formats 1 to {FORMAT}: "
            + ("upgrade streamnb" if version else "no streamnb wrote it, so copy it again")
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
    return version, frames
