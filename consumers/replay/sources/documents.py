"""JSON whose records span lines or share one: an array, or objects as jq prints them."""

from __future__ import annotations

import itertools
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from streamnb.engine import MAX_RECORD_BYTES

from ..batch import Batch
from .context import Unreadable
from .opening import as_text

LONGEST_ITEM = 4 * MAX_RECORD_BYTES  # Room for indentation.
NEXT = re.compile(r"[^\s,]")
decode = json.JSONDecoder().raw_decode


def is_document(head: bytes) -> bool:
    # A list or a lone brace on the first of several lines is only a bad record.
    return bool(re.match(rb"\s*(\[\s*[{\]](?!.*\]\s*\n\{)|\{\s*\n\s*\")", head))


def read_documents(chunks: Iterable[bytes], name: str) -> Iterator[Batch]:
    text, first, is_in_array = "", 1, False
    for more in itertools.chain(as_text(chunks, "utf-8", name), [""]):
        text += more
        records: list[Any] = []
        at = next_value(text, 0)
        while at < len(text):
            if text[at] == "[]"[is_in_array]:
                is_in_array, at = not is_in_array, at + 1
            else:
                try:
                    record, at = decode(text, at)
                except (ValueError, RecursionError) as error:
                    if more and len(text) - at <= LONGEST_ITEM:
                        break  # The next chunk may complete it.
                    raise broken(
                        f"{name}, item {first + len(records)}", error, bool(more)
                    ) from None
                records.append(record)
            at = next_value(text, at)
        text = text[at:]
        yield Batch(name, records, range(first, first + len(records)), "item")
        first += len(records)
    if is_in_array:
        raise Unreadable(f"{name} is cut short after item {first - 1}: get a whole copy")


def next_value(text: str, start: int) -> int:
    found = NEXT.search(text, start)
    return found.start() if found else len(text)


def broken(place: str, error: Exception, is_long: bool) -> Unreadable:
    limit = f", or larger than the limit of {LONGEST_ITEM:,} characters" if is_long else ""
    return Unreadable(
        f"{place}: the JSON is broken ({getattr(error, 'msg', error)}){limit}: mend it, or "
        "write one record a line, so that a bad one can be passed over"
    )
