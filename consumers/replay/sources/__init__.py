"""Readers of logged streams. Each yields batches, in constant memory."""

from __future__ import annotations

import io
import itertools
import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ..batch import Batch
from .context import FORMATS, ReadContext, Unreadable
from .documents import is_document, read_documents
from .foreign import refuse_foreign, refuse_wrapped
from .json_lines import read_lines
from .opening import as_text, chunks_of, decompressed, head_of, line_blocks, seekable

__all__ = ["FORMATS", "Files", "ReadContext", "Unreadable"]

STANDARD_INPUT = "-"
SUFFIXES = {".jsonl": "json", ".ndjson": "json", ".json": "json", ".csv": "csv", ".tsv": "csv"}
# A zip that is left after unpacking is a workbook.
MARKS = {
    "parquet": (b"PAR1\x15",),
    "arrow": (b"ARROW1\0", b"\xff\xff\xff\xff"),
    "xlsx": (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"),
}


class Files:
    """Several files as one stream. `size` and `done` are in bytes, for a progress bar."""

    def __init__(self, paths: Sequence[str], reading: ReadContext) -> None:
        self.paths = paths
        self.reading = reading
        self.done = 0
        # Asked now, so that a mistyped last file does not cost the replay of all the others.
        sizes = [size_of(path) for path in paths]
        self.size = sum(sizes) if all(sizes) else None

    def __iter__(self) -> Iterator[Batch]:
        for path in self.paths:
            before = self.done
            with ExitStack() as stack:
                if path == STANDARD_INPUT:
                    name, raw = "standard input", buffered(sys.stdin.buffer)
                else:
                    name, raw = printable(path), stack.enter_context(Path(path).open("rb"))
                for batch in read_file(decompressed(raw, name, stack), name, self.reading):
                    if self.size:
                        self.done = before + raw.tell()
                    yield batch


def size_of(path: str) -> int:
    if path == STANDARD_INPUT:
        return 0
    if os.path.isdir(path):
        raise Unreadable(f"{path} is a folder: name the files in it, as in {Path(path, '*')}")
    if not os.path.exists(path):
        raise Unreadable(f"{path} does not exist: check the name, or give - for standard input")
    return os.path.getsize(path)


def printable(path: str) -> str:
    return os.fsencode(path).decode("utf-8", "backslashreplace")


def buffered(stream: Any) -> Any:
    return stream if hasattr(stream, "peek") else io.BufferedReader(stream)


def read_file(stream: Any, name: str, reading: ReadContext) -> Iterator[Batch]:
    chunks = chunks_of(stream, name)
    first = next(chunks, b"")
    chunks = itertools.chain([first], chunks)
    marked = (form for form, marks in MARKS.items() if first.startswith(marks))
    form = reading.format or next(marked, None)
    if form in MARKS:
        return read_binary(stream, chunks, form, name, reading)
    if reading.encoding is not None:
        chunks = map(str.encode, as_text(chunks, reading.encoding, name))
    head = head_of(chunks)
    if not (form or reading.delimiter or reading.columns):
        refuse_foreign(head, name)
    if head[:200].count(0) > len(head[:200]) // 8 or head.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise Unreadable(f"{name} is not UTF-8 text: if it is UTF-16, give --encoding utf-16")
    form = form or format_of(name, head)
    if form == "json":
        head = refuse_wrapped(head, chunks, name, reading)
    chunks = itertools.chain([head], chunks)
    if form in ("csv", "tsv"):
        from .table import read_table

        return read_table(line_blocks(chunks), name, reading)
    from .messages import out_of_envelopes

    reading.is_json = True
    if form == "json" and is_document(head):
        return out_of_envelopes(read_documents(chunks, name), reading)
    return out_of_envelopes(read_lines(line_blocks(chunks), name, reading), reading)


def read_binary(
    stream: Any, chunks: Iterator[bytes], form: str, name: str, reading: ReadContext
) -> Iterator[Batch]:
    with seekable(stream, chunks) as file:
        if form == "xlsx":
            from .workbook import read_workbook

            yield from read_workbook(file, name, reading)
        else:
            from .columnar import read_columnar

            yield from read_columnar(file, form, name, reading)


def format_of(name: str, head: bytes) -> str:
    if re.match(rb'\s*(\{\s*"|\[\s*\{)', head):
        return "json"
    for suffix in reversed(Path(name.lower()).suffixes):
        if suffix in SUFFIXES:
            return SUFFIXES[suffix]
    return "json" if re.search(rb'(?m)^\{\s*"', head[:2000]) else "csv"
