"""One format for models and engines, in files and in Kafka. It is data only: no pickle."""

from __future__ import annotations

import io
import os
import shutil
from typing import Any, BinaryIO

from ..engine import Engine, EngineState
from ..engine.packing import UNREADABLE, unpack
from ..engine.state import digest_of
from ..engine.waiting.store import StateDir, store_in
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
    """Write a model or an engine. A crash leaves the old file or the new one, never a part.

    Parameters
    ----------
    subject
        A model, or an engine with its settings and waiting events.
    path
        The file, which is replaced.

    Examples
    --------
    >>> import tempfile
    >>> from streamnb import GaussianNB
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save(GaussianNB(half_life=9), f"{folder}/model.snb")
    ...     os.listdir(folder)
    ['model.snb']
    """
    with atomic_write(path) as file:
        write(subject, file)


def load(path: str | os.PathLike[str], state_dir: StateDir = None) -> Model | Engine:
    """Read back what was saved. Raises SnapshotError unless the file is whole.

    Parameters
    ----------
    path
        A file that this release or an earlier one saved.
    state_dir
        As for an `Engine`.

    Examples
    --------
    >>> import tempfile
    >>> from streamnb import GaussianNB
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save(GaussianNB(half_life=9), f"{folder}/model.snb")
    ...     load(f"{folder}/model.snb").half_life
    9.0
    """
    store = store_in(state_dir)
    with open(path, "rb") as file:
        if file.seekable():
            return read(file, os.fspath(path), store).subject
        with store.spool() as copy:
            shutil.copyfileobj(file, copy)
            return read(copy, os.fspath(path), store).subject


def digest(subject: Model | Engine) -> str:
    """A model's digest is that of an engine that holds it and keeps no events."""
    return subject.digest() if isinstance(subject, Engine) else digest_of(subject.to_state())


def to_bytes(subject: Model | Engine | EngineState, extra: Any = None) -> bytes:
    """`extra` is any tree of plain data. It is stored beside the state, outside the digest."""
    file = io.BytesIO()
    write(subject, file, extra)
    return file.getvalue()


def from_bytes(data: bytes, name: str = "the snapshot", state_dir: StateDir = None) -> Snapshot:
    return read(io.BytesIO(data), name, state_dir)


def verify(data: bytes, name: str = "the snapshot") -> None:
    """Check that the bytes are a whole snapshot, without building its state."""
    verified_frames(io.BytesIO(data), name)


def write(
    subject: Model | Engine | EngineState,
    file: BinaryIO,
    extra: Any = None,
    by_reference: bool = False,
) -> None:
    """`by_reference` only names the segments on disk, so it opens only in a store that has them."""
    write_frames(file, to_frames(subject, extra, by_reference))


def read_head(file: BinaryIO, name: str) -> Any:
    """The first frame of a snapshot that is known to open, without building its state."""
    return unpack(next(read_frames(file, name)[1]))


def read(file: BinaryIO, name: str, state_dir: StateDir = None) -> Snapshot:
    try:
        return from_frames(*read_frames(file, name), store_in(state_dir))
    except SnapshotError:
        raise
    except UNREADABLE as error:
        raise SnapshotError(
            f"{name} holds a state that this streamnb cannot use ({error}): "
            "load it with the version that wrote it"
        ) from error
