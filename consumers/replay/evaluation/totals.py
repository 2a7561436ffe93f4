"""Sums over the scored labels, whose size does not grow with the stream."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .curve import Curve, Points

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]

# The rows of `Totals.periods`.
SCORED, CORRECT, MAJORITY, LAST_LABEL, LOSS = range(5)
SMALLEST_PROBABILITY = 1e-15  # as in the engine's own log loss
PERIODS = 256
CALIBRATION_BINS = 10


class Totals:
    def __init__(self) -> None:
        self.confusion = np.zeros((0, 0), np.int64)  # a row for each label
        self.curves: list[Curve] = []
        self.periods = np.zeros((5, PERIODS))
        self.period_length = 1
        self.position = 0
        self.confidence = Calibration()  # of the likeliest class

    def add(self, facts: Integers, scores: Floats) -> None:
        """Each row of `facts` has a label, a prediction, two baselines' guesses and a sign.

        A sign of -1 takes back a row whose label was corrected.
        """
        self.widen(scores.shape[1])
        if not len(facts):
            return
        label, predicted, majority, last, sign = np.ascontiguousarray(facts.T)
        rows = np.arange(len(label))
        np.add.at(self.confusion, (label, predicted), sign)
        loss = -np.log(np.maximum(scores[rows, label], SMALLEST_PROBABILITY))
        self.add_to_periods(sign, [1, predicted == label, majority == label, last == label, loss])
        likeliest = scores.argmax(axis=1)
        self.confidence.add(scores[rows, likeliest], likeliest == label, sign)
        for each in (1, -1):
            if (chosen := sign == each).any():
                labels = label.compress(chosen)
                for number, column in enumerate(scores.compress(chosen, axis=0).T.copy()):
                    self.curves[number].add(column, labels == number, each, len(self.curves))

    def widen(self, classes: int) -> None:
        new = classes - len(self.curves)
        if new:
            # Each earlier prediction gave these classes a probability of 0, and was right to.
            earlier = int(self.confusion.sum())
            self.curves += [Curve(earlier) for _ in range(new)]
            self.confusion = np.pad(self.confusion, (0, new))

    def add_to_periods(self, sign: Integers, measures: list[Any]) -> None:
        positions = self.position + np.cumsum(sign)
        self.position = int(positions[-1])
        while positions.max() > PERIODS * self.period_length:
            halved = self.periods[:, ::2] + self.periods[:, 1::2]
            self.periods = np.hstack([halved, np.zeros_like(halved)])
            self.period_length *= 2
        period = np.maximum(positions - (sign > 0), 0) // self.period_length
        for row, values in zip(self.periods, measures, strict=True):
            row += np.bincount(np.minimum(period, PERIODS - 1), sign * values, PERIODS)

    def mean(self, measure: int) -> float | None:
        sums = self.periods.sum(axis=1)
        return max(0.0, float(sums[measure] / sums[SCORED])) if sums[SCORED] > 0 else None


class Calibration:
    """How often a claim came true, for each tenth of the range of probabilities."""

    def __init__(self) -> None:
        self.sums = np.zeros((3, CALIBRATION_BINS))

    @staticmethod
    def of(points: Points) -> Calibration:
        """Of one class. Each record claims the threshold that first takes it in."""
        counts = np.diff(points.hits + points.false_alarms, prepend=0)
        calibration = Calibration()
        calibration.add(points.thresholds, np.diff(points.hits, prepend=0) / counts, counts)
        return calibration

    def add(self, claimed: Floats, came_true: Any, count: Any) -> None:
        bins = np.minimum((claimed * CALIBRATION_BINS).astype(np.intp), CALIBRATION_BINS - 1)
        for row, values in zip(self.sums, (count, count * claimed, count * came_true), strict=True):
            row += np.bincount(bins, values, CALIBRATION_BINS)

    def bins(self) -> list[dict[str, Any]]:
        return [
            {"count": int(count), "claimed": claimed / count, "observed": observed / count}
            for count, claimed, observed in self.sums.T.tolist()
            if count > 0
        ]
