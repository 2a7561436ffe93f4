"""One format for models and engines, in files and in Kafka. It is data only: no pickle."""

from __future__ import annotations

import io
import os
from typing import Any, BinaryIO

from ..engine import Engine, EngineState
from ..engine.packing import UNREADABLE
from ..engine.state import digest_of
from ..models import Model
from .contents import Snapshot, from_frames, to_frames
from .files import atomic_write
from .frames import SnapshotError, read_frames, verified_frames, write_frames

__all__ = [
    "Snapshot",
    "SnapshotError",
    "atomic_write",
    "digest",
    "from_bytes",
    "load",
    "save",
    "to_bytes",
    "verify",
    "write",
]


def save(subject: Model | Engine, path: str | os.PathLike[str]) -> None:
    """Write a model or an engine. A crash leaves the old file or the new one, never a part."""
    with atomic_write(path) as file:
        write(subject, file)


def load(path: str | os.PathLike[str]) -> Model | Engine:
    """Read back what was saved. Raises SnapshotError unless the file is whole."""
    with open(path, "rb") as file:
        seekable = file if file.seekable() else io.BytesIO(file.read())
        return read(seekable, os.fspath(path)).subject


def digest(subject: Model | Engine) -> str:
    """A model's digest is that of an engine that holds it and keeps no events."""
    return subject.digest() if isinstance(subject, Engine) else digest_of(subject.to_state())


def to_bytes(subject: Model | Engine | EngineState, extra: Any = None) -> bytes:
    """`extra` is any tree of plain data. It is stored beside the state, outside the digest."""
    file = io.BytesIO()
    write(subject, file, extra)
    return file.getvalue()


def from_bytes(data: bytes, name: str = "the snapshot") -> Snapshot:
    return read(io.BytesIO(data), name)


def verify(data: bytes, name: str = "the snapshot") -> None:
    """Check that the bytes are a whole snapshot, without building its state."""
    verified_frames(io.BytesIO(data), name)


def write(subject: Model | Engine | EngineState, file: BinaryIO, extra: Any = None) -> None:
    write_frames(file, to_frames(subject, extra))


def read(file: BinaryIO, name: str) -> Snapshot:
    try:
        return from_frames(*read_frames(file, name))
    except SnapshotError:
        raise
    except UNREADABLE as error:
        raise SnapshotError(
            f"{name} holds a state that this streamnb cannot use ({error}): "
            "load it with the version that wrote it"
        ) from error
