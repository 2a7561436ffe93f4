"""Counts and reports the records that cannot be used, and stops a replay of mostly those."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from typing import Any, BinaryIO

import msgspec

from streamnb.errors import StreamnbError

from .batch import Batch

SHOWN = 20
# A bad stretch shorter than this, at the start of a long log, is not yet the whole file's fault.
JUDGED_AFTER = 5000
MOST_KINDS = 1000
# Reasons that differ only in a value or a number have one cause.
PARTICULARS = re.compile(r"(?<=is )['\"].*|(?<=holds ).*|\d+")


class MostlyRejected(StreamnbError):
    pass


class Rejects:
    def __init__(
        self,
        warn: Callable[[str], object],
        file: BinaryIO | None = None,
        allowed: float = 0.5,
        can_list: bool = True,
    ) -> None:
        self.warn = warn
        self.file = file
        self.allowed = allowed
        self.others = "--rejects FILE lists them all" if can_list else "the output has each reason"
        self.count = 0
        self.first: list[dict[str, Any]] = []
        self.unsaid: list[str] = []
        self.kinds: Counter[str] = Counter()
        self.examples: dict[str, str] = {}

    def add(self, batch: Batch, index: int, reason: str) -> None:
        self.count += 1
        place = batch.place(index)
        if self.file is not None:
            self.file.write(
                msgspec.json.encode({**position(batch, index), "reason": reason}) + b"\n"
            )
        if self.count <= SHOWN:
            self.first.append({**position(batch, index), "reason": reason})
            self.unsaid.append(f"{place}: {reason}")
        elif self.count == SHOWN + 1 and self.file is None:
            self.unsaid.append(f"more records were rejected: {self.others}")
        kind = PARTICULARS.sub("", reason)
        if kind in self.kinds or len(self.kinds) < MOST_KINDS:
            self.kinds[kind] += 1
            self.examples.setdefault(kind, f"{place}: {reason}")

    def check(self, records: int, finished: bool = False) -> None:
        """Warns of the latest rejects, unless they are so many that one error says it better."""
        if self.count <= self.allowed * records:
            for line in self.unsaid:
                self.warn(line)
            self.unsaid.clear()
        elif finished or records >= JUDGED_AFTER:
            raise MostlyRejected(
                f"{self.count:,} of {records:,} records were rejected (--max-rejected 1 goes on "
                f"regardless). {self.cause()}"
            )

    def cause(self) -> str:
        kind = self.kinds.most_common(1)[0][0]
        hint = ". --ignore FIELD leaves a field out" if kind.startswith("field ") else ""
        return f"The commonest cause, as at {self.examples[kind]}{hint}"


def position(batch: Batch, index: int) -> dict[str, Any]:
    in_file = {"file": batch.file, batch.unit: batch.numbers[index]} if batch.file else {}
    return in_file | batch.source(index)
