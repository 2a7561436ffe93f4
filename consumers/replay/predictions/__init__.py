"""Writes predictions: as a worker publishes them, or as a table."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

from .columns import Columns
from .writers import Delimited, JsonLines, Writer

FORMS = {".csv": "csv", ".tsv": "tsv", ".parquet": "parquet"}
FORMS |= dict.fromkeys([".jsonl", ".ndjson", ".json"], "jsonl")


def form_of(path: str) -> str | None:
    return FORMS.get(Path(path.lower().removesuffix(".gz")).suffix)


def writer(
    file: BinaryIO, form: str | None, keep: Sequence[str], columns: Columns, stack: ExitStack
) -> Writer:
    """The file is whole once the stack has closed."""
    if form == "parquet":
        from .parquet import Parquet

        return stack.enter_context(Parquet(file, columns))
    if form in ("csv", "tsv"):
        return Delimited(file, columns, "," if form == "csv" else "\t")
    return JsonLines(file, keep)
