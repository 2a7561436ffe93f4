"""A number's bell curve in each class, on Welford moments, with the long tails of Student's t.

likelihood^(1/4) = variance^(-1/8) / (1 + z² / 5), which takes no logarithm to work out.
"""

from __future__ import annotations

import cython
import numpy as np

from ...errors import BadInput
from ...stats.arrays import State, fill, floats, grown, integers, stored, used
from ...stats.moments import Moments
from .evidence import Evidence

if not cython.compiled:
    from math import sqrt

    from ...stats.moments import M2, MEAN, WEIGHT

    CENTRE, STEEPNESS, HEIGHT = range(3)
    POOLED_MEAN, POOLED_VARIANCE, PULL = range(3)


class NormalView:
    """Each class's variance is drawn toward the field's, as if by `PULL` records.

    `anchors` holds the field's moments as they were when they last moved much, so that a record
    changes the curve of its own class only. A `keep` below 1 makes each class forget.
    """

    def __init__(self, view: int, keep: float, pull: float) -> None:
        self.view, self.keep, self.pull = view, keep, pull
        self.moments = Moments()
        self.overall = Moments()
        self.anchors = floats(1, 3)
        self.curves = floats(1, 2, 3)
        self.fresh = integers(1, dtype=np.uint8)

    def reserve(self, fields: int, classes: int) -> None:
        if classes != self.moments.classes:
            np.asarray(self.fresh).fill(False)
        self.moments.reserve(fields, classes)
        self.overall.reserve(fields, 1)
        self.anchors = grown(self.anchors, fields)
        self.curves = grown(self.curves, fields, classes)
        self.fresh = grown(self.fresh, fields)

    def weigh(self, f: int, value: float, evidence: Evidence) -> None:
        if self.anchors[f, POOLED_VARIANCE] > 0:
            if not self.fresh[f]:
                for c in range(self.moments.classes):
                    self.refresh(f, c)
                self.fresh[f] = True
            term = evidence.open(f, self.view, 0.0)
            highest = 0.0
            for c in range(self.moments.classes):
                distance = value - self.curves[f, c, CENTRE]
                root = self.curves[f, c, HEIGHT] / (
                    1 + self.curves[f, c, STEEPNESS] * distance * distance
                )
                evidence.table[term, c] = root
                highest = max(highest, root)
            evidence.soften(term, highest)

    def refresh(self, f: int, c: int) -> None:
        weight = self.moments.cells[f, c, WEIGHT]
        pull = self.anchors[f, PULL]
        spread = self.moments.cells[f, c, M2] + pull * self.anchors[f, POOLED_VARIANCE]
        precision = min((weight + pull) / spread, 1e300)
        centre = self.moments.cells[f, c, MEAN] if weight > 0 else self.anchors[f, POOLED_MEAN]
        self.curves[f, c, CENTRE] = centre
        self.curves[f, c, STEEPNESS] = 0.2 * precision
        self.curves[f, c, HEIGHT] = sqrt(sqrt(sqrt(precision)))

    def update(self, f: int, c: int, value: float, weight: float, unit: float) -> None:
        if self.keep < 1:
            self.moments.shrink(f, c, self.keep)
            self.overall.shrink(f, 0, 0.99)
        self.moments.update(f, c, value, weight)
        self.overall.update(f, 0, value, weight)
        held = self.anchors[f, POOLED_VARIANCE] * self.overall.cells[f, 0, WEIGHT]
        settled = 0.9 * held <= self.overall.cells[f, 0, M2] <= 1.1 * held
        if not settled or self.pull * unit > 1.1 * self.anchors[f, PULL]:
            self.anchor(f, unit)
        elif self.fresh[f]:
            self.refresh(f, c)

    def anchor(self, f: int, unit: float) -> None:
        self.anchors[f, POOLED_MEAN] = self.overall.cells[f, 0, MEAN]
        self.anchors[f, POOLED_VARIANCE] = self.overall.variance(f, 0)
        self.anchors[f, PULL] = self.pull * unit
        self.fresh[f] = False

    def remove(self, f: int, c: int, value: float, weight: float, unit: float) -> None:
        """A value so far off that the others cannot be recovered stays in."""
        if self.moments.can_remove(f, c, value, weight):
            self.moments.remove(f, c, value, weight)
            self.pool(f, unit)

    def pool(self, f: int, unit: float) -> None:
        self.overall.clear(f)
        for c in range(self.moments.classes):
            weight = self.moments.cells[f, c, WEIGHT]
            if weight > 0:
                self.overall.absorb(
                    f, 0, weight, self.moments.cells[f, c, MEAN], self.moments.cells[f, c, M2]
                )
        self.anchor(f, unit)

    def clear(self, f: int) -> None:
        self.moments.clear(f)
        self.pool(f, 0.0)

    def merge(
        self, other: NormalView, fields: list[int], classes: list[int], factor: float, unit: float
    ) -> None:
        self.moments.merge(other.moments, fields, classes, factor)
        for f in fields:
            if f >= 0:
                self.pool(f, unit)

    def fade(self, factor: float) -> None:
        self.moments.fade(factor)
        self.overall.fade(factor)
        for f in range(self.moments.fields):
            self.anchor(f, 1.0)

    def drop_class(self, c: int) -> None:
        self.moments.drop_class(c)
        np.asarray(self.fresh).fill(False)

    def state(self) -> State:
        return {
            "moments": self.moments.state(),
            "overall": self.overall.state(),
            "anchors": used(self.anchors, self.moments.fields).copy(),
        }

    def restore(self, state: State) -> None:
        fields = self.moments.fields
        self.moments.restore(state["moments"], fields, self.moments.classes)
        self.overall.restore(state["overall"], fields, 1)
        anchors = stored(state, "anchors", np.float64, (fields, 3), -1e101, 1e203)
        variances = anchors[:, POOLED_VARIANCE]
        if np.any((variances != 0) & ((variances < 1e-290) | (anchors[:, PULL] < self.pull))):
            raise BadInput("the stored variances are out of range")
        fill(self.anchors, anchors)
