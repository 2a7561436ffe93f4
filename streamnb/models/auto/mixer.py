"""sum(c) = Σ weight[field, channel] * evidence[term, c]

The weights say how far each term is to be believed. They are learned by AdaGrad, whose steps never
die down. So predictions use each weight's running average, which holds still.
"""

from __future__ import annotations

import cython
import numpy as np

from ...errors import BadInput, show
from ...stats.arrays import State, floats, grown, stored, used, view
from .evidence import Evidence
from .tuning import (
    REMEMBERED_MISTAKES,
    RETURN_RATE,
    SETTLING_MISTAKES,
    SQUARES_FLOOR,
    Averaging,
    Weighting,
)

if not cython.compiled:
    from math import sqrt

    WEIGHT, SQUARES, AVERAGE, MISTAKES, COLUMNS = range(5)
    FIRST, LEAST, STEP, PULL = range(4)


class Mixer:
    """Row `f + 1` of `cells` belongs to field `f`, and row 0 to terms of no one field.

    After `mix`, `weights` holds each term's weight, and `sums` the record's sum for each class.
    """

    def __init__(self, channels: dict[str, Weighting], averaging: Averaging) -> None:
        self.names = list(channels)
        self.rules = view(np.array(list(channels.values()), np.float64))
        self.haste, self.decay = averaging
        self.rows = 0
        self.cells = floats(1, len(channels), COLUMNS)
        self.sums = floats(2)
        self.weights = floats(1)
        self.slopes = floats(1)

    def reserve(self, fields: int, classes: int) -> None:
        self.sums = grown(self.sums, classes)
        self.cells = grown(self.cells, fields + 1)
        for row in range(self.rows, fields + 1):
            self.reset(row - 1)
        self.rows = fields + 1

    def reset(self, f: int) -> None:
        for channel in range(len(self.names)):
            self.cells[f + 1, channel, WEIGHT] = self.rules[channel, FIRST]
            self.cells[f + 1, channel, AVERAGE] = self.rules[channel, FIRST]
            self.cells[f + 1, channel, SQUARES] = self.cells[f + 1, channel, MISTAKES] = 0.0

    def scale_down(self, f: int, factor: float) -> None:
        used(self.cells, self.rows)[f + 1, :, [WEIGHT, AVERAGE]] *= factor

    @cython.boundscheck(False)
    def mix(self, evidence: Evidence, averaged: bool) -> None:
        if evidence.count > len(self.weights):
            self.weights = floats(len(evidence.scales))
            self.slopes = floats(len(evidence.scales))
        column = AVERAGE if averaged else WEIGHT
        for term in range(evidence.count):
            weight = self.cells[evidence.fields[term] + 1, evidence.channels[term], column]
            self.weights[term] = weight * evidence.scales[term]
        for c in range(evidence.classes):
            total = 0.0
            for term in range(evidence.count):
                total += self.weights[term] * evidence.table[c, term]
            self.sums[c] = total

    @cython.boundscheck(False)
    def train(self, evidence: Evidence, errors: memoryview[float], doubt: float) -> None:
        """One step down the log loss, whose slope in each class's sum is `errors`.

        Copies of a field come to share one weight. Time is counted in `doubt`, the mistakes that
        the model expected. So a rare class sets the pace, and no label tilts the average.

        A negative doubt takes a step back. It is not quite the step that was taken, so it leaves
        the average alone, and draws the weight a little toward it.
        """
        evidence.project(errors, self.slopes)
        size = max(doubt, 0.0)
        keep = 1 - self.decay * min(size, 1.0)
        for term in range(evidence.count):
            slope = self.slopes[term]
            row = evidence.fields[term] + 1
            channel = evidence.channels[term]
            weight = self.cells[row, channel, WEIGHT]
            squares = self.cells[row, channel, SQUARES]
            average = self.cells[row, channel, AVERAGE]
            if doubt >= 0:
                squares = self.cells[row, channel, SQUARES] = keep * squares + slope * slope
            else:
                squares = max(squares, slope * slope)
                weight += RETURN_RATE * (average - weight)
            mistakes = min(self.cells[row, channel, MISTAKES] + size, REMEMBERED_MISTAKES)
            span = mistakes * mistakes + 1e-18
            rate = min(self.haste * size * (mistakes + SETTLING_MISTAKES) / span, 1.0)
            self.cells[row, channel, MISTAKES] = mistakes
            self.cells[row, channel, AVERAGE] = average + rate * (weight - average)
            weight -= self.rules[channel, STEP] * slope / sqrt(squares + SQUARES_FLOOR)
            weight += (
                self.rules[channel, PULL] * min(size, 1.0) * (self.rules[channel, FIRST] - weight)
            )
            self.cells[row, channel, WEIGHT] = max(weight, self.rules[channel, LEAST])

    def merge(self, other: Mixer, theirs: int, f: int, share: float) -> None:
        """Move a field's weights toward another model's, which saw this share of its records."""
        for channel in range(len(self.names)):
            for column in range(COLUMNS):
                self.cells[f + 1, channel, column] *= 1 - share
                self.cells[f + 1, channel, column] += (
                    share * other.cells[theirs + 1, channel, column]
                )

    def trained_weights(self, f: int) -> dict[str, float]:
        return {
            self.names[channel]: self.cells[f + 1, channel, AVERAGE]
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
            cells = stored(state, name, np.float64, (self.rows, COLUMNS), -1e15, 1e100)
            if cells[:, [SQUARES, MISTAKES]].min() < 0:
                raise BadInput("the stored weights are out of range")
            used(self.cells, self.rows)[:, self.names.index(name)] = cells
