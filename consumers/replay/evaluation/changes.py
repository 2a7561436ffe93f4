"""Finds where a stream changed: where errors rose, or a class's share moved.

At each boundary between periods, the stretches just after it are tested against the one before,
by a likelihood ratio. Records that come in runs vary more than chance would have it, so the ratio
is divided by how much more neighbouring periods usually differ.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from .curve import Floats
from .sums import CORRECT, SCORED
from .totals import Totals

FEWEST_IN_PERIOD = 25
STRETCHES = (2, 4, 8, 16, 32)  # in periods, after a boundary
SHORTEST_BEFORE = 8
LONGEST_BEFORE = 32
# For one series: about five and a half standard errors, since many places are tested.
LEAST_EVIDENCE = 30.0
LEAST_ODDS_RATIO = 1.5
MOST_CHANGES = 5
# The median of a squared standard normal.
MEDIAN_SQUARE = 0.455


class Candidate(NamedTuple):
    evidence: float
    period: int
    stretch: int
    series: int
    before: float
    after: float


def changes_in(totals: Totals, names: list[str]) -> list[dict[str, Any]]:
    """`names` are the classes, in the order of the totals."""
    starts = totals.starts(FEWEST_IN_PERIOD)
    sums = np.add.reduceat(totals.periods, starts, axis=1)
    labels = np.add.reduceat(totals.labels, starts, axis=1)
    sizes = np.maximum(sums[SCORED], 1)
    shown = np.argsort(labels.sum(axis=1))[:1] if len(names) == 2 else np.arange(len(names))
    counts = np.clip(np.vstack([sums[SCORED] - sums[CORRECT], labels[shown]]), 0, sizes)
    found: list[Candidate] = []
    for each in sorted(candidates(counts, sizes), reverse=True):
        if len(found) < MOST_CHANGES and all(are_apart(each, other) for other in found):
            found.append(each)
    return [
        {
            "at": int(sums[SCORED][: each.period].sum()),
            "class": names[shown[each.series - 1]] if each.series else None,
            "before": each.before,
            "after": each.after,
        }
        for each in sorted(found, key=lambda each: each.period)
    ]


def are_apart(weaker: Candidate, stronger: Candidate) -> bool:
    """A change also shows from any boundary whose stretches take it in."""
    return (
        not -max(weaker.stretch, SHORTEST_BEFORE)
        <= weaker.period - stronger.period
        <= max(LONGEST_BEFORE, stronger.stretch)
    )


def candidates(counts: Floats, sizes: Floats) -> Iterator[Candidate]:
    """The first row of `counts` has the errors, whose fall is only the model learning."""
    if len(sizes) <= SHORTEST_BEFORE:
        return
    running, seen = np.pad(counts.cumsum(axis=1), ((0, 0), (1, 0))), np.r_[0, sizes.cumsum()]
    spread = dispersion(counts, sizes)
    for stretch in STRETCHES:
        at = np.arange(SHORTEST_BEFORE, len(sizes) - stretch + 1)
        start, stop = np.maximum(at - LONGEST_BEFORE, 0), at + stretch
        k1, n1 = running[:, at] - running[:, start], seen[at] - seen[start]
        k2, n2 = running[:, stop] - running[:, at], seen[stop] - seen[at]
        evidence = 2 * (likelihood(k1, n1) + likelihood(k2, n2) - likelihood(k1 + k2, n1 + n2))
        evidence /= spread
        shift = np.log((k2 + 0.5) / (n2 - k2 + 0.5) * (n1 - k1 + 0.5) / (k1 + 0.5))
        shift[1:] = np.abs(shift[1:])
        is_clear = evidence > LEAST_EVIDENCE + 2 * np.log(len(counts))
        for row, i in zip(*np.nonzero(is_clear & (shift > np.log(LEAST_ODDS_RATIO))), strict=True):
            shares = float(k1[row, i] / n1[i]), float(k2[row, i] / n2[i])
            yield Candidate(evidence[row, i], int(at[i]), stretch, int(row), *shares)


def likelihood(hits: Floats, count: Floats) -> Floats:
    """The binomial log likelihood, at its best rate."""
    return sum(k * np.log(np.maximum(k, 1e-9) / count) for k in (hits, count - hits))  # type: ignore[return-value]


def dispersion(counts: Floats, sizes: Floats) -> Floats:
    """For each series, how many times the binomial variance its steps have. At least 1."""
    # On this scale a binomial share has a variance of 1 / size, whatever the share.
    angles = 2 * np.arcsin(np.sqrt((counts + 3 / 8) / (sizes + 3 / 4)))
    steps = np.sort(np.diff(angles) ** 2 / (1 / sizes[1:] + 1 / sizes[:-1]))
    return np.asarray(np.maximum(steps[:, [steps.shape[1] // 2]] / MEDIAN_SQUARE, 1))
