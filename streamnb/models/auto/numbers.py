"""The views of a record's numbers."""

from __future__ import annotations

import cython

from ...stats.arrays import State
from ...stats.histogram import Histogram
from .evidence import Evidence
from .normal import NormalView
from .presence import Presence
from .reading import Reading

if not cython.compiled:
    from math import exp, inf, log

    from ...stats.histogram import HIGH, LOW, POOLED
    from ...stats.moments import MEAN, WEIGHT
    from .evidence import HISTOGRAM, LATEST, NORMAL, RECENT
    from .reading import AS_COUNT, BY_VALUE
    from .terms import is_whole


class Numbers:
    """Under a half-life there are two more bell curves, whose memories halve with every 30th
    record of a class, and with every one.
    """

    def __init__(self, drifts: bool) -> None:
        self.drifts = drifts
        self.histogram = Histogram()
        self.normal = NormalView(NORMAL, 1.0, 0.15)
        self.recent = NormalView(RECENT, 0.977, 0.5)
        self.latest = NormalView(LATEST, 0.5, 0.1)
        self.normals = [self.normal, self.recent, self.latest] if drifts else [self.normal]

    def reserve(self, fields: int, classes: int) -> None:
        self.histogram.reserve(fields, classes)
        for view in self.normals:
            view.reserve(fields, classes)

    def look_up(self, reading: Reading) -> None:
        """A whole number that has no bin to itself may be a code, so it is also a category."""
        numbers, histogram = reading.numbers, self.histogram
        histogram.locate(numbers.slots, numbers.values, numbers.size)
        for i in range(numbers.size):
            f = numbers.slots[i]
            value = numbers.values[i]
            b = histogram.found[f]
            has_own_bin = histogram.bins[f, b, LOW] == value == histogram.bins[f, b, HIGH]
            if histogram.sizes[f] == histogram.most and not has_own_bin and is_whole(value):
                reading.terms.add_whole_number(f, value)

    def weigh(self, reading: Reading, presence: Presence, evidence: Evidence, unit: float) -> None:
        for i in range(reading.numbers.size):
            f = reading.numbers.slots[i]
            value = reading.numbers.values[i]
            if reading.kinds[f] == AS_COUNT:
                self.weigh_count(f, value, evidence, unit)
                continue
            self.normal.weigh(f, value, evidence)
            if self.drifts:
                self.recent.weigh(f, value, evidence)
                self.latest.weigh(f, value, evidence)
            if self.histogram.sizes[f] > 0:
                b = self.histogram.nearest(f, value)
                for c in range(self.histogram.classes):
                    evidence.counts[c] = self.histogram.counts[f, b, c]
                presence.weigh_value(
                    f, HISTOGRAM, self.histogram.bins[f, b, POOLED], evidence, unit
                )

    def weigh_count(self, f: int, value: float, evidence: Evidence, unit: float) -> None:
        """Poisson, with each class's rate drawn toward the field's by one record."""
        pooled = self.normal.overall.cells[f, 0, MEAN]
        if pooled > 1e-100:
            term = evidence.open(f, NORMAL, 4.0)
            highest = -inf
            for c in range(self.histogram.classes):
                weight = self.normal.moments.cells[f, c, WEIGHT]
                mean = max(self.normal.moments.cells[f, c, MEAN], 0.0)
                rate = (weight * mean + unit * pooled) / (weight + unit)
                evidence.table[term, c] = value * log(rate) - rate
                highest = max(highest, evidence.table[term, c])
            for c in range(self.histogram.classes):
                evidence.table[term, c] = exp((evidence.table[term, c] - highest) / 4)

    def learn(self, reading: Reading, c: int, weight: float, unit: float) -> None:
        for i in range(reading.numbers.size):
            f = reading.numbers.slots[i]
            value = reading.numbers.values[i]
            self.normal.update(f, c, value, weight, unit)
            if self.drifts:
                self.recent.update(f, c, value, weight, unit)
                self.latest.update(f, c, value, weight, unit)
            if reading.kinds[f] == BY_VALUE:
                self.histogram.update(f, c, value, weight)

    def unlearn(self, reading: Reading, c: int, weight: float, unit: float) -> None:
        """The short memories are left to forget by themselves."""
        for i in range(reading.numbers.size):
            f = reading.numbers.slots[i]
            self.normal.remove(f, c, reading.numbers.values[i], weight, unit)
            self.histogram.remove(f, c, reading.numbers.values[i], weight)

    def clear(self, f: int) -> None:
        self.histogram.clear(f)
        for view in self.normals:
            view.clear(f)

    def merge(
        self, other: Numbers, fields: list[int], classes: list[int], factor: float, unit: float
    ) -> None:
        self.histogram.merge(other.histogram, fields, classes, factor)
        for ours, theirs in zip(self.normals, other.normals, strict=True):
            ours.merge(theirs, fields, classes, factor, unit)

    def fade(self, factor: float) -> None:
        self.histogram.fade(factor)
        for view in self.normals:
            view.fade(factor)

    def drop_class(self, c: int) -> None:
        self.histogram.drop_class(c)
        for view in self.normals:
            view.drop_class(c)

    def state(self) -> State:
        normals = [view.state() for view in self.normals]
        return {"histogram": self.histogram.state(), "normals": normals}

    def restore(self, state: State) -> None:
        self.histogram.restore(state["histogram"])
        for i, view in enumerate(self.normals):
            view.restore(state["normals"][i])
