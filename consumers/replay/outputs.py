"""The files that a replay writes. Each appears whole or not at all."""

from __future__ import annotations

import csv
import io
import os
import re
import stat
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO, cast

import msgspec

from streamnb.engine import Outcome, encode_prediction
from streamnb.errors import StreamnbError
from streamnb.snapshot import atomic_write

STANDARD = "-"
Publish = Callable[[Outcome, dict[str, Any]], object]
# A spreadsheet runs a cell that starts like this, unless it is just a number.
FORMULA = re.compile(r"(?![-+]?\d+(\.\d+)?\Z)\s*[-=+@]|[\t\r]")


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


def publisher(path: str, stack: ExitStack) -> Publish:
    """Writes predictions as the worker publishes them, or as a table if the name asks for one."""
    file = open_output(path, stack)
    suffix = Path(path.lower().removesuffix(".gz")).suffix
    if suffix not in (".csv", ".tsv"):
        return lambda outcome, source: file.write(encode_prediction(outcome, source) + b"\n")
    text = io.TextIOWrapper(file, "utf-8", "backslashreplace", newline="")
    stack.callback(text.detach)
    write = csv.writer(text, "excel" if suffix == ".csv" else "excel-tab").writerow
    write(COLUMNS)
    return lambda outcome, source: write(as_row(outcome, source))


COLUMNS = "id label prediction probability model_version source probabilities reasons".split()  # noqa: SIM905


def as_row(outcome: Outcome, source: dict[str, Any]) -> list[Any]:
    probabilities = outcome.probabilities
    cells = [
        outcome.id,
        outcome.label,
        outcome.prediction,
        probabilities.get(outcome.prediction or ""),
        outcome.model_version,
        ":".join(map(str, source.values())),
        msgspec.json.encode(probabilities).decode(),
        outcome.reasons and msgspec.json.encode(outcome.reasons).decode(),
    ]
    return [f"'{cell}" if type(cell) is str and FORMULA.match(cell) else cell for cell in cells]
