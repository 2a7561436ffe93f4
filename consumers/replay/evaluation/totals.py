"""Sums over the scored labels, whose size does not grow with the stream."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .costs import Costs
from .curve import Curve, Points
from .sums import CALIBRATION_BINS, LABEL, PREDICTED, SCORED, SIGN, add_claims, add_up

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]

PERIODS = 256
# The edges of a histogram of probabilities: even in log odds, and wider far out.
LOG_ODDS = np.r_[-700:-40:20, -40:-12:1, -12:12:0.1, 12:36:1]
EDGES = 1 / (1 + np.exp(-LOG_ODDS))


class Totals:
    def __init__(self, min_confidence: float = 0.0, by_period: bool = False) -> None:
        """`by_period` keeps histograms of the classes in `focus`, for their figures over time."""
        self.confusion = np.zeros((0, 0), np.intp)  # a row for each label
        self.curves: list[Curve] = []
        self.periods = np.zeros((6, PERIODS))
        self.labels = np.zeros((0, PERIODS))  # a row for each class
        self.period_length = 1
        self.position = 0
        self.confidence = Calibration()  # of the likeliest class
        self.answers = Curve(0)  # the right predictions against the wrong, by their confidence
        self.min_confidence = min_confidence
        self.answered = np.zeros(2)  # how many reached it, and how many of those were right
        self.thresholded: list[int] = []  # classes that no lack of confidence withholds
        self.focus: list[int] = []  # classes that may turn out to be the one of interest
        self.by_period = by_period
        self.histograms: dict[int, Floats] = {}  # other records and its own, by bin and period
        self.costs: dict[int, Costs] = {}

    def add(self, facts: Integers, scores: Floats, costs: Floats | None = None) -> None:
        """Each row of `facts` has a label, a prediction, two baselines' guesses and a sign.

        A sign of -1 takes back a row whose label was corrected.
        """
        classes = scores.shape[1]
        self.widen(classes)
        if not len(facts):
            return
        label, predicted, sign = facts[:, LABEL], facts[:, PREDICTED], facts[:, SIGN]
        period = self.periods_of(sign)
        confidence, is_right = add_up(self, facts, scores, period)
        for number in self.focus:
            is_own, column = label == number, scores[:, number]
            if self.by_period:
                if number not in self.histograms:
                    self.histograms[number] = np.zeros((2, len(EDGES) + 1, PERIODS))
                place = is_own.astype(np.intp), np.searchsorted(EDGES, column), period
                np.add.at(self.histograms[number], place, sign)
            if costs is not None:
                if number not in self.costs:
                    self.costs[number] = Costs()
                self.costs[number].add(column, is_own, predicted == number, sign, costs)
        for each in (1, -1):
            if (chosen := sign == each).any():
                rows = slice(None) if chosen.all() else chosen
                self.answers.add(confidence[rows], is_right[rows], each, 1)
                labels = label[rows]
                for number, curve in enumerate(self.curves):
                    curve.add(scores[rows, number].copy(), labels == number, each, classes)

    def widen(self, classes: int) -> None:
        new = classes - len(self.curves)
        if new:
            # Each earlier prediction gave these classes a probability of 0, and was right to.
            earlier = int(self.confusion.sum())
            self.curves += [Curve(earlier) for _ in range(new)]
            self.confusion = np.pad(self.confusion, (0, new))
            self.labels = np.pad(self.labels, ((0, new), (0, 0)))

    def periods_of(self, sign: Integers) -> Integers:
        """Each row's period. When they run out, periods become twice as long."""
        positions = self.position + np.cumsum(sign)
        self.position = int(positions[-1])
        while positions.max() > PERIODS * self.period_length:
            for sums in (self.periods, self.labels, *self.histograms.values()):
                sums[..., : PERIODS // 2] = sums[..., ::2] + sums[..., 1::2]
                sums[..., PERIODS // 2 :] = 0
            self.period_length *= 2
        period = np.maximum(positions - (sign > 0), 0) // self.period_length
        return np.asarray(np.minimum(period, PERIODS - 1))

    @property
    def periods_used(self) -> int:
        return max(-(-self.position // self.period_length), 1)

    def starts(self, fewest_rows: int, most_stretches: int = PERIODS) -> Integers:
        """The first period of each even stretch. A short last one joins the one before."""
        used = self.periods_used
        step = max(-(-used // most_stretches), -(-fewest_rows // self.period_length))
        return np.arange(0, max(used - step // 2, 1), step)

    def mean(self, measure: int) -> float | None:
        sums = self.periods.sum(axis=1)
        return max(0.0, float(sums[measure] / sums[SCORED])) if sums[SCORED] > 0 else None


def average_precision(histograms: Floats) -> Floats:
    """Of each period of one of `Totals.histograms`. NaN where the class has no record."""
    false_alarms, hits = np.maximum(histograms[:, ::-1], 0).cumsum(axis=1)
    gains = np.diff(hits, axis=0, prepend=0) * hits / np.maximum(hits + false_alarms, 1)
    return np.asarray(gains.sum(axis=0) / np.where(hits[-1] > 0, hits[-1], np.nan))


class Calibration:
    """How often a claim came true, for each tenth of the range of probabilities."""

    def __init__(self) -> None:
        self.sums = np.zeros((3, CALIBRATION_BINS))

    @staticmethod
    def of(points: Points) -> Calibration:
        """Of one class. Each record claims the threshold that first takes it in."""
        counts = np.diff(points.hits + points.false_alarms, prepend=0)
        calibration = Calibration()
        came_true = np.diff(points.hits, prepend=0) / counts
        add_claims(calibration.sums, points.thresholds, came_true, counts)
        return calibration

    def bins(self) -> list[dict[str, Any]]:
        return [
            {"count": int(count), "claimed": claimed / count, "observed": observed / count}
            for count, claimed, observed in self.sums.T.tolist()
            if count > 0
        ]
