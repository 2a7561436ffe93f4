"""score(c) = log prior(c) + trust * Σ weight[field, channel] * evidence[term, c]

The weights say how far each view of each field is to be believed. They are learned by AdaGrad.
"""

from __future__ import annotations

import cython
import numpy as np

from ...errors import BadInput, show
from ...stats.arrays import State, floats, grown, stored, used, view
from .evidence import Evidence
from .tuning import (
    AVERAGE_RATE,
    INDEPENDENT_TERMS,
    RETURN_RATE,
    SQUARES_DECAY,
    SQUARES_FLOOR,
    TRUST_COST,
    TRUST_RECORDS,
    Weighting,
)

if not cython.compiled:
    from math import inf, sqrt

    WEIGHT, SQUARES, AVERAGE = range(3)
    FIRST, LEAST, STEP = range(3)


class Mixer:
    """Row `f + 1` of `cells` belongs to field `f`, and row 0 to what is said of the labels alone.

    After `mix`, `sums` holds the record's evidence for each class, and `weights` each term's.
    """

    def __init__(self, channels: dict[str, Weighting]) -> None:
        self.names = list(channels)
        self.rules = view(np.array(list(channels.values()), np.float64))
        self.rows = 0
        self.cells = floats(1, len(channels), 3)
        self.sums = floats(2)
        self.weights = floats(1)
        self.slopes = floats(1)
        self.trust = 1.0

    def reserve(self, fields: int, classes: int) -> None:
        self.sums = grown(self.sums, classes)
        self.cells = grown(self.cells, fields + 1)
        for row in range(self.rows, fields + 1):
            self.reset(row - 1)
        self.rows = fields + 1

    def reset(self, f: int) -> None:
        for channel in range(len(self.names)):
            self.cells[f + 1, channel, WEIGHT] = self.rules[channel, FIRST]
            self.cells[f + 1, channel, SQUARES] = 0.0
            self.cells[f + 1, channel, AVERAGE] = self.rules[channel, FIRST]

    def mix(self, evidence: Evidence, records: float) -> None:
        if evidence.count > len(self.weights):
            self.weights = floats(len(evidence.scales))
            self.slopes = floats(len(evidence.scales))
        damp(evidence)
        for term in range(evidence.count):
            weight = self.cells[evidence.fields[term] + 1, evidence.channels[term], WEIGHT]
            self.weights[term] = weight * evidence.scales[term]
        self.add_up(evidence)

        # Few records cannot support long odds. In a model that has seen many, trust is close to 1.
        best = second = -inf
        for c in range(evidence.classes):
            second = max(second, min(best, self.sums[c]))
            best = max(best, self.sums[c])
        lead = best - second if evidence.classes > 1 else 0.0
        self.trust = 1 / sqrt(1 + TRUST_COST * lead * lead / (records + TRUST_RECORDS))
        for c in range(evidence.classes):
            self.sums[c] *= self.trust

    @cython.boundscheck(False)
    def add_up(self, evidence: Evidence) -> None:
        for c in range(evidence.classes):
            total = 0.0
            for term in range(evidence.count):
                total += self.weights[term] * evidence.table[c, term]
            self.sums[c] = total

    @cython.boundscheck(False)
    def train(
        self,
        evidence: Evidence,
        probabilities: memoryview[float],
        truth: int,
        w: float,
        size: float,
    ) -> None:
        """One step down the log loss, scaled by `size`. Copies of a field come to share one weight.

        A negative `w` takes such a step back. By then the weights may have bent to a run of wrong
        labels, and the step be too small, so they also return a little toward their long average.
        """
        self.find_slopes(evidence, probabilities, truth, w)
        keep = 1 - SQUARES_DECAY * (1 - probabilities[truth])
        for term in range(evidence.count):
            slope = self.slopes[term] * evidence.scales[term]
            row = evidence.fields[term] + 1
            channel = evidence.channels[term]
            weight = self.cells[row, channel, WEIGHT]
            squares = self.cells[row, channel, SQUARES]
            average = self.cells[row, channel, AVERAGE]
            if w > 0:
                squares = keep * squares + slope * slope
                self.cells[row, channel, SQUARES] = squares
                self.cells[row, channel, AVERAGE] = average + AVERAGE_RATE * (weight - average)
            else:
                squares = max(squares, slope * slope)
                weight += RETURN_RATE * (average - weight)
            weight -= size * self.rules[channel, STEP] * slope / sqrt(squares + SQUARES_FLOOR)
            self.cells[row, channel, WEIGHT] = max(weight, self.rules[channel, LEAST])

    @cython.boundscheck(False)
    def find_slopes(
        self, evidence: Evidence, probabilities: memoryview[float], truth: int, w: float
    ) -> None:
        for term in range(evidence.count):
            self.slopes[term] = 0.0
        for c in range(evidence.classes):
            error = w * (probabilities[c] - (c == truth))
            for term in range(evidence.count):
                self.slopes[term] += error * evidence.table[c, term]

    def merge(self, other: Mixer, theirs: int, f: int, share: float) -> None:
        """Move a field's weights toward another model's, which saw this share of its records."""
        for channel in range(len(self.names)):
            for part in range(3):
                self.cells[f + 1, channel, part] *= 1 - share
                self.cells[f + 1, channel, part] += share * other.cells[theirs + 1, channel, part]

    def trained_weights(self, f: int) -> dict[str, float]:
        return {
            self.names[channel]: self.cells[f + 1, channel, WEIGHT]
            for channel in range(len(self.names))
            if self.cells[f + 1, channel, SQUARES] > 0
        }

    def state(self) -> State:
        cells = used(self.cells, self.rows)
        return {name: cells[:, channel].copy() for channel, name in enumerate(self.names)}

    def restore(self, state: State) -> None:
        """A channel that the state lacks is new, and starts afresh."""
        for name in state:
            if name not in self.names:
                raise BadInput(f"it has weights for a view {show(name)}, which is unknown here")
            cells = stored(state, name, np.float64, (self.rows, 3), -1e15, 1e100)
            if cells[:, SQUARES].min() < 0:
                raise BadInput("the stored weights are out of range")
            used(self.cells, self.rows)[:, self.names.index(name)] = cells


def damp(evidence: Evidence) -> None:
    """The more views of fields there are, the more they repeat each other."""
    count = evidence.count
    while count > 0 and evidence.fields[count - 1] < 0:
        count -= 1
    if count > INDEPENDENT_TERMS:
        factor = sqrt(INDEPENDENT_TERMS) / sqrt(count)
        for term in range(count):
            evidence.scales[term] *= factor
