"""What a table of predictions holds, whatever its format."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import cython
import msgspec

from streamnb.engine import Settings
from streamnb.engine.records import ABSENT
from streamnb.models.classes import MAX_CLASSES

from ..batch import Batch

if not cython.compiled:
    from streamnb.engine import Outcome
    from streamnb.engine.records import find

encode_json = msgspec.json.Encoder().encode
# A column's kind is one of these, or None where the input decides.
Heading = list[tuple[str, type | None]]


class Columns:
    """A list among a row's cells stands for as many columns of numbers."""

    def __init__(self, before: Heading, keep: Sequence[str], after: Heading, top: int) -> None:
        taken = {name for name, _ in before + after}
        kept: Heading = [(f"kept.{name}" if name in taken else name, None) for name in keep]
        self.heading = before + kept + after
        self.keep = tuple(keep)
        self.top = top
        self.batch: Batch | None = None
        self.positions: list[str] = []

    def cells(self, outcome: Outcome, batch: Batch, index: int, as_written: bool) -> list[Any]:
        """`as_written` copies a table's cells as its file spells them."""
        raise NotImplementedError

    def position(self, batch: Batch, index: int) -> str:
        if batch is not self.batch:
            self.batch, self.positions = batch, positions(batch)
        return self.positions[index]

    def add_kept(self, cells: list[Any], batch: Batch, index: int, as_written: bool) -> None:
        for name in self.keep:
            value = batch.cell(index, name) if as_written else None
            if value is None:
                value = find(batch.record(index), name)
            if value is ABSENT:
                value = None
            cells.append(in_json(value) if isinstance(value, (dict, list)) else value)

    def add_likeliest(self, cells: list[Any], outcome: Outcome) -> None:
        places = outcome.likeliest(self.top)
        for c in places:
            cells.append(outcome.classes[c])
            cells.append(outcome.scores[c])
        for _ in range(2 * (self.top - len(places))):
            cells.append(None)


class ScoreColumns(Columns):
    """Those of `predict`, where the classes are known from the start."""

    def __init__(
        self, settings: Settings, classes: Sequence[str], keep: Sequence[str], id: str | None
    ) -> None:
        """`classes` are in the model's own order. `id` names the first column, if there is one."""
        top = min(settings.top, len(classes))
        self.order = sorted(range(len(classes)), key=classes.__getitem__)
        self.has_id = id is not None and id not in keep
        self.has_reasons = settings.reasons > 0
        after: Heading = [("prediction", str), ("probability", float)]
        after += ranked(top) or [(f"probability_{classes[c]}", float) for c in self.order]
        after += [("reason", str), *[("reasons", str)] * self.has_reasons, ("source", str)]
        name = "id" if id in dict(after) else str(id)
        Columns.__init__(self, [(name, None)] if self.has_id else [], keep, after, top)

    def cells(self, outcome: Outcome, batch: Batch, index: int, as_written: bool) -> list[Any]:
        cells = [outcome.id] if self.has_id else []
        if self.keep:
            self.add_kept(cells, batch, index, as_written)
        cells.append(outcome.prediction)
        cells.append(None if outcome.prediction is None else outcome.confidence)
        if self.top:
            self.add_likeliest(cells, outcome)
        elif outcome.scores:
            cells.append([outcome.scores[c] for c in self.order])
        else:
            cells += [None] * len(self.order)
        cells.append(outcome.reason)
        if self.has_reasons:
            cells.append(in_json(outcome.reasons))
        cells.append(self.position(batch, index))
        return cells


class ReplayColumns(Columns):
    """Classes may still come, so all their probabilities share a cell."""

    def __init__(self, settings: Settings, keep: Sequence[str]) -> None:
        top = min(settings.top, MAX_CLASSES)
        before: Heading = [("id", None), ("label", str), ("prediction", str)]
        before += [("probability", float), ("model_version", int), ("source", str)]
        before += [("probabilities", str), ("reasons", str), ("reason", str), *ranked(top)]
        Columns.__init__(self, before, keep, [], top)

    def cells(self, outcome: Outcome, batch: Batch, index: int, as_written: bool) -> list[Any]:
        cells = [
            outcome.id,
            outcome.label,
            outcome.prediction,
            None if outcome.prediction is None else outcome.confidence,
            outcome.model_version,
            self.position(batch, index),
            in_json(outcome.probabilities),
            in_json(outcome.reasons),
            outcome.reason,
        ]
        if self.top:
            self.add_likeliest(cells, outcome)
        self.add_kept(cells, batch, index, as_written)
        return cells


def ranked(top: int) -> Heading:
    heading: Heading = []
    for rank in range(1, top + 1):
        heading += [(f"class_{rank}", str), (f"probability_{rank}", float)]
    return heading


def positions(batch: Batch) -> list[str]:
    if batch.envelopes is None:
        prefix = f"{batch.file}:"
        spelled = []
        for number in batch.numbers:  # Not a comprehension, whose number would be no C integer.
            spelled.append(f"{prefix}{number}")
        return spelled
    sources = map(batch.source, range(len(batch.items)))
    return [":".join(map(str, source.values())) for source in sources]


def in_json(value: Any) -> str | None:
    return None if value is None else encode_json(value).decode()
