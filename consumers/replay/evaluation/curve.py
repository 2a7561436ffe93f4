"""One class against the rest, at every threshold: exact at first, then binned."""

from __future__ import annotations

import functools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# This many probabilities are held before they are binned, and fewer when classes are many.
HELD = 50_000
HELD_BY_ALL_CLASSES = 1_500_000


class Points(NamedTuple):
    """The counts of records at or above each threshold, from the highest threshold down."""

    thresholds: Floats
    hits: Floats
    false_alarms: Floats
    is_exact: bool

    @property
    def precision(self) -> Floats:
        return self.hits / (self.hits + self.false_alarms)

    @property
    def recall(self) -> Floats:
        return np.asarray(self.hits / self.hits[-1])

    @property
    def flagged_share(self) -> Floats:
        return np.asarray((self.hits + self.false_alarms) / (self.hits[-1] + self.false_alarms[-1]))

    def roc_auc(self) -> float | None:
        if not self.false_alarms[-1]:
            return None
        area = np.trapezoid(np.r_[0, self.hits], np.r_[0, self.false_alarms])
        return float(area / (self.hits[-1] * self.false_alarms[-1]))

    def average_precision(self) -> float:
        return float((np.diff(self.recall, prepend=0) * self.precision).sum())

    def best_f1(self) -> dict[str, Any]:
        return self.at(int((self.hits / (self.hits + self.false_alarms + self.hits[-1])).argmax()))

    def for_precision(self, wanted: float) -> dict[str, Any] | None:
        """The threshold with the most recall among those that reach this precision."""
        reached = np.where(self.precision >= wanted, self.hits, 0)
        return self.at(int(reached.argmax())) if reached.any() else None

    def for_recall(self, wanted: float) -> dict[str, Any]:
        """The threshold with the most precision among those that reach this recall."""
        return self.at(int(np.where(self.recall >= wanted, self.precision, -1).argmax()))

    def at(self, index: int) -> dict[str, Any]:
        threshold = float(self.thresholds[index])
        if self.is_exact and index + 1 < len(self.thresholds):
            threshold = shortest_between(float(self.thresholds[index + 1]), threshold)
        return {
            "threshold": threshold,
            "precision": float(self.precision[index]),
            "recall": float(self.recall[index]),
        }


def shortest_between(low: float, high: float) -> float:
    """The number with the fewest digits that is above `low` and not above `high`."""
    rounded = (float(f"{(low + high) / 2:.{digits}g}") for digits in range(1, 17))
    return next((number for number in rounded if low < number <= high), high)


class Curve:
    """Counts are exact at each bin's edge, so a threshold does just what it is said to."""

    def __init__(self, zeros: int) -> None:
        self.zeros = zeros
        # The scores of all records and of the class's own; then the same, of those taken back.
        self.held: list[list[Floats]] = [[], [], [], []]
        self.held_count = 0
        self.edges: Floats | None = None
        self.below = np.zeros((2, 0))  # other records, then the class's own, below each edge

    def add(self, scores: Floats, is_own: NDArray[np.bool_], sign: int, classes: int) -> None:
        everyone, own = self.held[:2] if sign > 0 else self.held[2:]
        everyone.append(scores)
        own.append(scores.compress(is_own))
        self.held_count += len(scores)
        if self.held_count >= min(HELD, HELD_BY_ALL_CLASSES // classes):
            groups = self.sorted_groups()
            if self.edges is None:
                self.edges = edges_for(groups[0], groups[1], min(1.0, 100 / classes))
                self.below = np.zeros((2, len(self.edges)))
            self.below += count_below(groups, self.edges)
            self.held, self.held_count = [[], [], [], []], 0

    def sorted_groups(self) -> list[Floats]:
        return [np.sort(np.concatenate([np.zeros(0), *parts])) for parts in self.held]

    def points(self) -> Points | None:
        """None if no record had this label."""
        groups = self.sorted_groups()
        if self.edges is None:
            edges = distinct([groups[0], [0, np.inf]])
            below = count_below(groups, edges)
        else:
            edges, below = self.edges, self.below + count_below(groups, self.edges)
        # A correction can take back a label that was scored before a loaded snapshot.
        counts = np.maximum(np.diff(below), 0)
        counts[0, 0] += self.zeros
        if not counts[1].any():
            return None
        used = counts.any(axis=0)
        false_alarms, hits = counts[:, used][:, ::-1].cumsum(axis=1)
        return Points(edges[:-1][used][::-1], hits, false_alarms, self.edges is None)


def count_below(groups: list[Floats], edges: Floats) -> Floats:
    counts = np.array([np.searchsorted(group, edges) for group in groups], float)
    everyone, own = counts[:2] - counts[2:]
    return np.array([everyone - own, own])


def edges_for(everyone: Floats, own: Floats, detail: float) -> Floats:
    """Close together where the first scores lie, over a grid for wherever later ones may."""
    ranks = [scores[:: 1 + int(len(scores) / (1500 * detail))] for scores in (everyone, own)]
    highest = everyone[-int(500 * detail) :]
    edges = shortened(np.concatenate([grid(detail), *ranks, highest]))
    return distinct([edges, np.arange(11) / 10, [np.inf]])


def shortened(edges: Floats) -> Floats:
    """Rounded down to four digits of the way to 0 or 1, since any may be given as a threshold."""
    decimals = 3 - np.floor(np.log10(np.maximum(np.minimum(edges, 1 - edges), 1e-20)))
    scale = 10.0**decimals
    return np.where(decimals <= 15, np.floor(edges * scale) / scale, edges)


def distinct(parts: list[Any]) -> Floats:
    """As `np.unique`, which would cost a short replay a tenth of its time to import `np.ma`."""
    values: Floats = np.sort(np.concatenate(parts))
    return np.asarray(values[np.append(True, values[1:] != values[:-1])])


@functools.lru_cache(1)
def grid(detail: float) -> Floats:
    """Even in log odds, since Naive Bayes puts many probabilities very near to 0 and 1."""
    spans = [(-708, -37, 0.5), (-37, -10, 0.04), (-10, 10, 0.005), (10, 37, 0.02)]
    odds = np.concatenate([np.arange(start, stop, step / detail) for start, stop, step in spans])
    tail = 1 / (1 + np.exp(np.abs(odds)))
    return np.asarray(np.where(odds < 0, tail, 1 - tail))
