"""P(number | c)^(1/4) = variance^(-1/8) / (1 + z² / 5), where z = (number - mean) / deviation

It is a bell curve on Welford moments, with the long tails of Student's t, and takes no logarithm.
"""

from __future__ import annotations

import cython
import numpy as np

from ....errors import BadInput
from ....stats.arrays import State, fill, floats, grown, integers, stored, used
from ....stats.moments import Moments
from ..description import Description
from ..evidence import Evidence
from ..record import Record
from ..tuning import ANCHOR_SLACK, CURVE_PULL, NORMAL_WEIGHT, TAIL_STEEPNESS
from .view import View

if not cython.compiled:
    from math import sqrt

    from ....stats.moments import run_end

    MEAN, VARIANCE, PULL = range(3)


class NormalView(View):
    """Each class's variance is drawn toward the field's, whose moments are `overall`.

    `anchors` holds those as they were when they last moved much, so that a record changes the curve
    of its own class only. A field is `fresh` while the curves of all its classes are up to date.
    """

    name = "normal"
    channels = {name: NORMAL_WEIGHT}

    def set_up(self) -> None:
        self.moments = Moments()
        self.overall = Moments()
        self.anchors = floats(3, 1)
        self.centres = floats(2, 1)
        self.steepness = floats(2, 1)
        self.heights = floats(2, 1)
        self.fresh = integers(1, dtype=np.uint8)

    def reserve(self, fields: int, classes: int) -> None:
        if classes != self.moments.classes:
            np.asarray(self.fresh).fill(False)
        self.moments.reserve(fields, classes)
        self.overall.reserve(fields, 1)
        self.anchors = grown(self.anchors, 3, fields)
        self.centres = grown(self.centres, classes, fields)
        self.steepness = grown(self.steepness, classes, fields)
        self.heights = grown(self.heights, classes, fields)
        self.fresh = grown(self.fresh, fields)

    def add_evidence(self, record: Record, evidence: Evidence, unit: float) -> None:
        """Field by field, in runs of consecutive ones. A constant field says nothing."""
        numbers, first, start = record.numbers, evidence.count, 0
        for i in range(numbers.size):
            f = numbers.slots[i]
            if self.anchors[VARIANCE, f] == 0:
                self.fill_terms(record, evidence, start, i)
                start = i + 1
                continue
            if i > start and f != numbers.slots[i - 1] + 1:
                self.fill_terms(record, evidence, start, i)
                start = i
            if not self.fresh[f]:
                for c in range(self.moments.classes):
                    self.draw_curves(c, f, f + 1)
                self.fresh[f] = True
            evidence.open(f, self.channel, 0.0)
        self.fill_terms(record, evidence, start, numbers.size)
        evidence.bound_roots(first)

    @cython.boundscheck(False)
    def fill_terms(self, record: Record, evidence: Evidence, start: int, stop: int) -> None:
        """The last terms that were opened are those of these numbers."""
        if start < stop:
            f, term = record.numbers.slots[start] - start, evidence.count - stop
            for c in range(self.moments.classes):
                for i in range(start, stop):
                    distance = record.numbers.values[i] - self.centres[c, f + i]
                    fall = self.steepness[c, f + i] * distance * distance
                    evidence.table[c, term + i] = self.heights[c, f + i] / (1 + fall)

    @cython.boundscheck(False)
    def draw_curves(self, c: int, start: int, stop: int) -> None:
        for f in range(start, stop):
            weight, mean = self.moments.weights[c, f], self.moments.means[c, f]
            pooled_mean = self.anchors[MEAN, f]
            self.centres[c, f] = mean if weight > 0 else pooled_mean
        for f in range(start, stop):
            pull = self.anchors[PULL, f]
            spread = max(self.moments.m2[c, f] + pull * self.anchors[VARIANCE, f], 1e-300)
            precision = min((self.moments.weights[c, f] + pull) / spread, 1e300)
            self.steepness[c, f] = TAIL_STEEPNESS * precision
            self.heights[c, f] = sqrt(sqrt(sqrt(precision)))

    def learn(self, record: Record, c: int, weight: float, unit: float) -> None:
        numbers = record.numbers
        self.moments.update(numbers.slots, numbers.values, numbers.size, c, weight)
        self.overall.update(numbers.slots, numbers.values, numbers.size, 0, weight)
        for i in range(numbers.size):
            if not self.is_anchored(numbers.slots[i], unit):
                self.anchor(numbers.slots[i], unit)
        start = 0
        while start < numbers.size:
            stop = run_end(numbers.slots, start, numbers.size)
            self.draw_curves(c, numbers.slots[start], numbers.slots[stop - 1] + 1)
            start = stop

    def is_anchored(self, f: int, unit: float) -> bool:
        held = self.anchors[VARIANCE, f] * self.overall.weights[0, f]
        is_near = (1 - ANCHOR_SLACK) * held <= self.overall.m2[0, f] <= (1 + ANCHOR_SLACK) * held
        return is_near and CURVE_PULL * unit <= (1 + ANCHOR_SLACK) * self.anchors[PULL, f]

    def anchor(self, f: int, unit: float) -> None:
        self.anchors[MEAN, f] = self.overall.means[0, f]
        self.anchors[VARIANCE, f] = self.overall.variance(f, 0)
        self.anchors[PULL, f] = CURVE_PULL * unit
        self.fresh[f] = False

    def unlearn(self, record: Record, c: int, weight: float, unit: float) -> None:
        """A value so far off that the others cannot be recovered stays in."""
        for i in range(record.numbers.size):
            f, value = record.numbers.slots[i], record.numbers.values[i]
            if self.moments.can_remove(f, c, value, weight):
                self.moments.remove(f, c, value, weight)
                self.pool(f, unit)

    def pool(self, f: int, unit: float) -> None:
        self.overall.clear(f)
        for c in range(self.moments.classes):
            weight = self.moments.weights[c, f]
            if weight > 0:
                self.overall.add(f, 0, weight, self.moments.means[c, f], self.moments.m2[c, f])
        self.anchor(f, unit)

    def forget_field(self, f: int) -> None:
        self.moments.clear(f)
        self.pool(f, 0.0)

    def drop_class(self, c: int) -> None:
        self.moments.drop_class(c)
        np.asarray(self.fresh).fill(False)

    def fade(self, factor: float) -> None:
        self.moments.fade(factor)
        self.overall.fade(factor)
        for f in range(self.moments.fields):
            self.anchor(f, 1.0)

    def merge(
        self, other: NormalView, fields: list[int], classes: list[int], factor: float, unit: float
    ) -> None:
        self.moments.merge(other.moments, fields, classes, factor)
        for f in fields:
            if f >= 0:
                self.pool(f, unit)

    def state(self) -> State:
        return {
            "moments": self.moments.state(),
            "overall": self.overall.state(),
            "anchors": used(self.anchors, 3, self.moments.fields).T.copy(),
        }

    def restore(self, state: State) -> None:
        fields = self.moments.fields
        self.moments.restore(state["moments"], fields, self.moments.classes)
        self.overall.restore(state["overall"], fields, 1)
        anchors = stored(state, "anchors", np.float64, (fields, 3), -1e101, 1e203).T
        if np.any((anchors[VARIANCE] != 0) & ((anchors[VARIANCE] < 1e-290) | (anchors[PULL] <= 0))):
            raise BadInput("the stored variances are out of range")
        fill(self.anchors, anchors)

    def describe(self, description: Description) -> None:
        description.add_kind("number", used(self.overall.weights, 1, self.moments.fields) > 0)
