"""What every source yields: a run of records, each with the place that it came from."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from streamnb.engine import Outcome
from streamnb.engine.block import as_record
from streamnb.engine.records import ABSENT, find

from ..decoding import SKIP

# `Engine.process`, or something that stands before it.
Process = Callable[[Any, float | None, Any, bool], Outcome]
# Stands in for a Kafka message with no value, or none of use.
TOMBSTONE = SKIP


class Envelope(msgspec.Struct, gc=False):
    """What came with a record, outside its fields. `source` is its position in Kafka."""

    time: float | None
    key: Any
    source: dict[str, Any] | None = None


class Batch(msgspec.Struct):
    """A row that could not be read stands among the records as the `BadInput` that says why."""

    file: str | None
    items: list[Any]  # records, of which a table's may still be rows of a `Block`
    numbers: Sequence[int]
    unit: str = "line"  # what `numbers` count
    envelopes: list[Envelope] | None = None
    is_label: bool = False
    # A table's rows as its file spells them, and each column's place in them.
    rows: list[Any] | None = None
    columns: dict[str, int] = {}
    split: Callable[[list[Any]], list[Any]] | None = None  # while `rows` are whole lines

    @property
    def records(self) -> list[Any]:
        """The items, with each row made a dict for good, so that it may be changed."""
        self.items[:] = map(as_record, self.items)
        return self.items

    def record(self, index: int) -> Any:
        record = self.items[index] = as_record(self.items[index])
        return record

    def any_has(self, field: str) -> bool:
        """Whether a record has this plain or dotted name."""
        return any(find(item, field) is not ABSENT for item in self.items)

    def cell(self, index: int, column: str) -> str | None:
        """None also where a row of the wrong width leaves its columns in doubt."""
        place = self.columns.get(column)
        if self.split is not None and self.rows is not None:
            self.rows, self.split = self.split(self.rows), None
        if place is None or self.rows is None or type(row := self.rows[index]) is not list:
            return None
        is_fitting = not isinstance(self.items[index], Exception) or place == 0
        if is_fitting or len(row) == max(self.columns.values()) + 1:
            return row[place] if place < len(row) else None
        return None

    def source(self, index: int) -> dict[str, Any]:
        """A record's position, as predictions carry it."""
        if self.envelopes is not None and (source := self.envelopes[index].source):
            return source
        return {"file": self.file, self.unit: self.numbers[index]}

    def place(self, index: int) -> str:
        """A record's position, for a message."""
        if self.file is None:
            return "{topic}[{partition}], offset {offset}".format_map(self.source(index))
        return f"{self.file}, {self.unit} {self.numbers[index]}"

    def part(self, start: int, stop: int) -> Batch:
        envelopes = None if self.envelopes is None else self.envelopes[start:stop]
        items, numbers = self.items[start:stop], self.numbers[start:stop]
        rows = None if self.rows is None else self.rows[start:stop]
        return replace(self, items=items, numbers=numbers, envelopes=envelopes, rows=rows)
