"""From a path to decompressed chunks of UTF-8, and from those to lines."""

from __future__ import annotations

import codecs
import io
import itertools
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from streamnb.engine import MAX_RECORD_BYTES

from .context import Unreadable

# Small, so that a batch's objects are still in the processor's cache when they are used.
CHUNK_BYTES = 1 << 17
FIRST_CHUNK_BYTES = 1 << 13  # by which the format is told
HEAD_BYTES = 1 << 16


def decompressed(raw: Any, name: str, stack: ExitStack) -> Any:
    """The stream inside a gzip, bzip2, xz, zstd or zip file, or the file itself."""
    magic = raw.peek(10)[:10]
    if magic.startswith(b"\x1f\x8b"):
        import gzip

        return stack.enter_context(gzip.open(raw))
    if magic.startswith(b"BZh") and magic[4:] == b"1AY&SY":
        import bz2

        return stack.enter_context(bz2.open(raw))
    if magic.startswith(b"\xfd7zXZ"):
        import lzma

        return stack.enter_context(lzma.open(raw))
    if magic.startswith(b"\x28\xb5\x2f\xfd"):
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd
        return stack.enter_context(zstd.open(raw))
    if magic.startswith(b"PK\x03\x04"):
        if not raw.seekable():
            raw = stack.enter_context(seekable(raw, chunks_of(raw, name)))
        return stack.enter_context(only_member(raw, name))
    return raw


@contextmanager
def seekable(stream: Any, chunks: Iterable[bytes]) -> Iterator[Any]:
    """The stream from its start, or a copy on disk of one that is piped or compressed."""
    if isinstance(stream, (io.BufferedReader, io.BufferedRandom)) and stream.seekable():
        stream.seek(0)
        yield stream
        return
    import tempfile

    with tempfile.TemporaryFile() as copy:
        copy.writelines(chunks)
        copy.seek(0)
        yield copy


def only_member(raw: Any, name: str) -> Any:
    """A workbook is a zip too, and stays whole."""
    import zipfile

    try:
        archive = zipfile.ZipFile(raw)
        members = [m for m in archive.namelist() if not m.endswith("/") and "__MACOSX" not in m]
        if "[Content_Types].xml" in members or "mimetype" in members:
            raw.seek(0)
            return raw
        if len(members) != 1:
            raise Unreadable(
                f"{name} holds {len(members)} files: unpack it, and name those to read"
            )
        return archive.open(members[0])
    except (zipfile.BadZipFile, OSError, RuntimeError) as error:
        raise Unreadable(f"{name} cannot be opened ({error}): unpack it first") from None


def chunks_of(stream: Any, name: str) -> Iterator[bytes]:
    for size in itertools.chain([FIRST_CHUNK_BYTES], itertools.repeat(CHUNK_BYTES)):
        try:
            chunk = stream.read1(size)
        except Exception as error:
            # Each decompressor has errors of its own, with no base in common.
            cut = isinstance(error, (EOFError, zlib.error))
            cause = "is cut short or damaged" if cut else "cannot be read"
            raise Unreadable(f"{name} {cause} ({error}): get a whole copy") from None
        if not chunk:
            return
        yield chunk


def as_text(chunks: Iterable[bytes], encoding: str, name: str) -> Iterator[str]:
    try:
        yield from codecs.iterdecode(chunks, encoding)
    except UnicodeError as error:
        raise Unreadable(f"{name} is not {encoding} ({error}): give its --encoding") from None


def head_of(chunks: Iterator[bytes]) -> bytes:
    """Enough of the start to tell the format by, without waiting on a slow pipe for more."""
    head = b""
    while len(head) < HEAD_BYTES and head.strip().count(b"\n") < 1:
        chunk = next(chunks, b"")
        if not chunk:
            break
        head += chunk
    return head.removeprefix(codecs.BOM_UTF8)


def line_blocks(chunks: Iterable[bytes]) -> Iterator[list[bytes]]:
    """Lists of whole lines, with their ends. One past the size limit is cut, but stays past it."""
    rest = b""
    for chunk in chunks:
        text = rest + chunk
        # `readlines` finds the ends several times as fast, but knows only LF.
        lines = text.splitlines(keepends=True) if b"\r" in text else io.BytesIO(text).readlines()
        # Even a line that ends in CR may go on, with LF.
        rest = lines.pop() if lines and not lines[-1].endswith(b"\n") else b""
        if len(rest) > MAX_RECORD_BYTES + 2:
            rest = rest[: MAX_RECORD_BYTES + 1] + rest[-1:]
        if lines:
            yield lines
    if rest:
        yield [rest]
