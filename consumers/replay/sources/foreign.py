"""Names the files that are not read, which would otherwise pass for a broken table."""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Iterator
from typing import Any

from streamnb.engine.records import ABSENT, find
from streamnb.errors import show

from .context import ReadContext, Unreadable
from .documents import LONGEST_ITEM, decode

# How each begins.
FOREIGN = {
    "an ARFF file": rb"(?i)(?:\s*+%.*+)*+\s*+@relation\s",
    "a libsvm file": rb"(?:#.*\n)*+[-+]?[\d.,]++ ++(?:qid:\d+ )?\d+:[-+\d.e]++(?: +\d+:|\s*\n)",
    "a Vowpal Wabbit file": rb"(?:-?[\d.]++(?: [^\s|]++){0,2} ?)?\|[^\s|]*+(?: [^\s|]++)++"
    rb"(?: \|[^\s|]++(?: [^\s|]++)++)*+ *+\r?\n(?:-?[\d.]|\||\Z)",
    "XML or HTML": rb"(?i)\s*+<(?:\?xml|!doctype|html|table)",
}
MARKS: dict[str, bytes | tuple[bytes, ...]] = {
    "a fastText file": b"__label__",
    "an SQLite database": b"SQLite format 3\0",
    "an Avro container": b"Obj\x01",
    "an ORC file": (b"ORC\0", b"ORC\x11"),
    "a Python pickle": (b"\x80\x04\x95", b"\x80\x05\x95"),
    "a NumPy array": b"\x93NUMPY",
    "a PDF document": b"%PDF-",
    "a snapshot, which goes after --load": b"\x89STRMNB\n",
}
# A value that is cut off fails this near to the cut, unless it is a string.
LONGEST_LITERAL = 10
ARRAY = re.compile(r'"(\w{1,60})"\s*:\s*\[\s*\{')
SEARCHED = 100_000  # characters, for such an array of objects


def refuse_foreign(head: bytes, name: str) -> None:
    kinds = [kind for kind, mark in MARKS.items() if head.startswith(mark)]
    if not (head[:1].isalpha() or head[:1] in b'{["'):  # as most tables and all JSON begin
        kinds += [kind for kind, start in FOREIGN.items() if re.match(start, head)]
    if kinds:
        raise Unreadable(
            f"{name} is {kinds[0]}: give the records as CSV, JSON Lines or Parquet, "
            "or give --format if it is one of those"
        )


def refuse_wrapped(head: bytes, chunks: Iterator[bytes], name: str, reading: ReadContext) -> bytes:
    """Refuses one JSON object that holds all the records. Gives the head, with what it read on."""
    if not re.match(rb'\s*\{\s*"', head):
        return head
    is_whole = False
    while True:
        text = head.decode("utf-8", "replace").strip()
        try:
            first, end = decode(text)
        except json.JSONDecodeError as error:
            is_cut = error.pos > len(text) - LONGEST_LITERAL or error.msg.startswith("Unterm")
            if is_whole or not is_cut:
                return head
        except (ValueError, RecursionError):
            return head
        else:
            if end < len(text) or (is_whole and not holds_records(first, reading)):
                return head
        if not is_whole and len(head) > LONGEST_ITEM and not ARRAY.search(text, 0, SEARCHED):
            return head  # A record past the limit costs only itself.
        if is_whole or len(head) > LONGEST_ITEM:
            raise Unreadable(f"{name} is one JSON object{remedy(text)}")
        more, is_whole = read_on(chunks, len(head))
        head += more


def read_on(chunks: Iterator[bytes], size: int) -> tuple[bytes, bool]:
    """At least so many bytes, or else all that is left, and whether that is so."""
    more = bytearray()
    for chunk in chunks:
        more += chunk
        if len(more) >= size:
            return bytes(more), False
    return bytes(more), True


def holds_records(only: dict[str, Any], reading: ReadContext) -> bool:
    """As against being a record itself."""
    label = find(only, reading.settings.label)
    if label is not ABSENT:
        return isinstance(label, (dict, list))
    items = [value[0] for value in only.values() if isinstance(value, list) and value]
    if reading.needs_label:
        return any(isinstance(item, (dict, list)) for item in items) or all(
            isinstance(value, dict) for value in only.values()
        )
    return any(find(item, field) is not ABSENT for item in items for field in reading.known_fields)


def remedy(text: str) -> str:
    arrays = list(ARRAY.finditer(text, 0, SEARCHED))
    if not arrays:
        return ", and not a record a line: in pandas, write it with orient='records', lines=True"
    # An array of column names may come first, as in pandas' orient='table'.
    key = next((found[1] for found in arrays if found[1] == "data"), arrays[0][1])
    command = shlex.quote(f'.. | ."{key}"? | arrays[]')
    return f", which wraps the array {show(key)}: pipe it through jq -c {command}"
