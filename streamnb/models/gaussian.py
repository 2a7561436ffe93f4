"""log P(x | c) = Σ -(x[f] - mean[f, c])² / (2 var[f, c]) - log(2π var[f, c]) / 2"""

from __future__ import annotations

import math
from typing import Any

import cython
import numpy as np

from ..errors import BadInput, show
from ..stats.arrays import State, floats, grown, integers
from ..stats.keys import distinct_names
from ..stats.moments import Moments
from .batch.inputs import Reads
from .core import Core, never_learned
from .model import Model
from .settings import Priors

if not cython.compiled:
    from math import log

    from ..stats.moments import run_end

ALL_STALE, FRESH = -2, -1  # Any other entry of `stale` is the one class that is out of date.
TAU = math.tau
STAND_IN = 0.01  # A class that shows no spread in a field gets this share of the field's variance.


class GaussianNB(Model):
    """Naive Bayes for numbers: each field is normal within each class.

    >>> model = GaussianNB()
    >>> for size, label in [(0, "small"), (2, "small"), (4, "large"), (6, "large")]:
    ...     model.learn_one({"size": size}, label)
    >>> round(model.predict_proba_one({"size": 4})["large"], 3)
    0.982
    """

    kind = "gaussian"

    def __init__(self, *, priors: Priors = "learned", half_life: float | None = None) -> None:
        Model.__init__(self, GaussianCore, priors, half_life)

    @property
    def _reads(self) -> Reads:
        return "dense"


class GaussianCore(Core):
    """Each curve's centre, steepness and log of its peak are worked out when first needed."""

    def __init__(self, settings: dict[str, Any]) -> None:
        Core.__init__(self, settings)
        self.moments = Moments()
        self.centres = floats(2, 1)
        self.steepness = floats(2, 1)
        self.log_peaks = floats(2, 1)
        self.stale = integers(1)
        self.borrows = integers(1, dtype=np.uint8)

    def read(self, x: Any) -> None:
        self.row.read_numbers(x, self.fields)

    def prepare(self) -> int:
        self.row.sort(self.fields.count)
        return self.row.size

    def add_evidence(self, start: int, stop: int) -> None:
        for i in range(start, stop):
            if self.stale[self.row.slots[i]] != FRESH:
                self.refresh(self.row.slots[i])
        while start < stop:
            end = run_end(self.row.slots, start, stop)
            self.add_densities(start, end, self.row.slots[start] - start)
            start = end

    @cython.boundscheck(False)
    def add_densities(self, start: int, stop: int, offset: int) -> None:
        """Of the values from `start` to `stop`, whose fields lie `offset` further on."""
        for c in range(self.classes.count):
            total = 0.0
            for i in range(start, stop):
                distance = self.row.values[i] - self.centres[c, offset + i]
                fall = self.steepness[c, offset + i] * distance * distance
                total += self.log_peaks[c, offset + i] - fall
            self.scores[c] += total

    def term_name(self, term: int) -> Any:
        return self.fields.names[self.row.slots[term]]

    def refresh(self, f: int) -> None:
        stale = self.stale[f]
        self.stale[f] = FRESH
        if stale < 0 or not self.refresh_own(f, stale) or self.borrows[f]:
            self.refresh_field(f, stale == ALL_STALE)

    def refresh_field(self, f: int, all_stale: bool) -> None:
        """Classes with no spread of their own borrow from the field as a whole.

        One that never had the field takes the pooled curve. A constant field says nothing.
        """
        self.moments.pool(f)
        pooled = self.moments.pooled_variance
        steepness = 0.5 / pooled if pooled > 0 else 0.0
        log_peak = -0.5 * log(TAU * pooled) if pooled > 0 else 0.0
        narrow_log_peak = log_peak - 0.5 * log(STAND_IN) if pooled > 0 else 0.0
        self.borrows[f] = False
        for c in range(self.classes.count):
            if self.moments.variance(f, c) > 0:
                if all_stale:
                    self.refresh_own(f, c)
                continue
            self.borrows[f] = True
            if self.moments.weights[c, f] > 0:
                self.centres[c, f] = self.moments.means[c, f]
                self.steepness[c, f] = steepness / STAND_IN
                self.log_peaks[c, f] = narrow_log_peak
            else:
                self.centres[c, f] = self.moments.pooled_mean
                self.steepness[c, f] = steepness
                self.log_peaks[c, f] = log_peak

    def refresh_own(self, f: int, c: int) -> bool:
        variance = self.moments.variance(f, c)
        if variance > 0:
            self.centres[c, f] = self.moments.means[c, f]
            self.steepness[c, f] = 0.5 / variance
            self.log_peaks[c, f] = -0.5 * log(TAU * variance)
        return variance > 0

    def outdate(self, c: int) -> None:
        for i in range(self.row.size):
            f = self.row.slots[i]
            self.stale[f] = c if self.stale[f] == FRESH or self.stale[f] == c else ALL_STALE

    def new_fields(self) -> list[Any]:
        return [name for name, _ in self.row.unknown]

    def add_row(self, c: int, weight: float) -> None:
        if self.row.unknown:
            self.fields.extend(self.new_fields())
            self.reserve()
            for name, value in self.row.unknown:
                self.stale[self.fields.find(name)] = ALL_STALE
                self.row.push(self.fields.find(name), value)
            self.row.unknown = []
        self.row.sort(self.fields.count)
        self.moments.update(self.row.slots, self.row.values, self.row.size, c, weight)
        self.outdate(c)

    def remove_row(self, c: int, weight: float, last: bool) -> None:
        if self.row.unknown:
            raise never_learned(f"no record had field {show(self.row.unknown[0][0])}")
        for i in range(self.row.size):
            if not self.moments.can_remove(self.row.slots[i], c, self.row.values[i], weight):
                raise BadInput(
                    f"cannot unlearn field {show(self.term_name(i))} = {self.row.values[i]!r}: "
                    "it was not learned with this label, or lies so far from the class's other "
                    "values that they cannot be recovered. Learn the records again without it"
                )
        if last and np.count_nonzero(np.asarray(self.moments.weights)[c]) > self.row.size:
            raise never_learned("the last record of its class had other fields")
        for i in range(self.row.size):
            self.moments.remove(self.row.slots[i], c, self.row.values[i], weight)
        self.outdate(c)

    def reserve(self) -> None:
        fields, classes = self.fields.count, self.classes.count
        self.moments.reserve(fields, classes)
        self.centres = grown(self.centres, classes, fields)
        self.steepness = grown(self.steepness, classes, fields)
        self.log_peaks = grown(self.log_peaks, classes, fields)
        self.stale = grown(self.stale, fields)
        self.borrows = grown(self.borrows, fields)

    def outdate_all(self) -> None:
        np.asarray(self.stale).fill(ALL_STALE)

    def resize(self) -> None:
        Core.resize(self)
        self.reserve()
        self.outdate_all()

    def drop_class(self, c: int) -> None:
        self.moments.drop_class(c)
        self.outdate_all()

    def fade(self, factor: float) -> None:
        self.moments.fade(factor)
        self.outdate_all()

    def merge_statistics(
        self, other: GaussianCore, fields: list[int], classes: list[int], factor: float
    ) -> None:
        self.moments.merge(cython.cast(GaussianCore, other).moments, fields, classes, factor)

    def statistics(self) -> State:
        return {"moments": self.moments.state()}

    def restore_statistics(self, state: State) -> None:
        self.moments.restore(state["moments"], self.fields.count, self.classes.count)

    def describe(self) -> dict[str, Any]:
        names, labels = distinct_names(self.fields.names), distinct_names(self.classes.labels)
        fields: dict[str, Any] = {}
        for f in range(self.fields.count):
            curves = fields[names[f]] = {}
            for c in range(self.classes.count):
                if self.moments.weights[c, f] > 0:
                    curves[labels[c]] = {
                        "mean": self.moments.means[c, f],
                        "deviation": math.sqrt(self.moments.variance(f, c)),
                    }
        return {"fields": fields}
