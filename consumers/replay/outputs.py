"""The files that a replay writes. Each appears whole or not at all."""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO, cast

from streamnb.errors import StreamnbError
from streamnb.snapshot import atomic_write

STANDARD = "-"


def check_apart(outputs: Mapping[str, str | None], inputs: Iterable[str | None]) -> None:
    """Refuses an output that is an input or another output, under any name."""
    taken = {identity(path): "an input" for path in inputs if path is not None}
    for option, path in outputs.items():
        key = None if path is None else "standard output" if path == STANDARD else identity(path)
        if key is not None and key in taken:
            raise StreamnbError(f"{option} {path} would overwrite {taken[key]}: give another name")
        taken[key] = f"the output of {option}"


def identity(path: str) -> object:
    try:
        status = os.fstat(sys.stdin.fileno()) if path == STANDARD else os.stat(path)
    except (OSError, ValueError):
        return None if path == STANDARD else os.path.realpath(path)
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def open_output(path: str, stack: ExitStack, compress: bool = True) -> BinaryIO:
    if path == STANDARD:
        return sys.stdout.buffer
    if not Path(path).parent.is_dir():
        raise StreamnbError(
            f"{path} cannot be written, as its folder does not exist: make it first"
        )
    file = stack.enter_context(atomic_write(path))
    if compress and path.lower().endswith(".gz"):
        import gzip

        packed = gzip.GzipFile("", "wb", compresslevel=3, fileobj=file)
        return cast(BinaryIO, stack.enter_context(packed))
    return file
