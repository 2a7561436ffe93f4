"""Which counted values say most about each class, for people to read."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from .arrays import State

SHOWN = 10


def most_informative(counts: State) -> list[list[tuple[int, float]]]:
    """For each class, its best slots in a `Counts.state`, with their log odds against the rest.

    Ranked by log odds times share of the class, so that a value must be both typical and common.
    """
    owners, amounts, totals = counts["owners"], counts["amounts"], counts["totals"]
    slots = np.repeat(np.arange(len(counts["sizes"])), counts["sizes"])
    groups = counts["groups"][slots]
    pooled = np.bincount(slots, amounts)[slots]
    pooled_total = totals.sum(axis=1)[groups]
    total = totals[groups, owners]
    with np.errstate(all="ignore"):
        pull = 0.02 * pooled_total / totals.shape[1]
        background = pull * pooled / pooled_total
        inside = (amounts + background) / (total + pull)
        outside = (pooled - amounts + background) / (pooled_total - total + pull)
        log_odds = np.nan_to_num(np.log(inside / outside), posinf=0.0, neginf=0.0)
    order = np.lexsort((-log_odds * inside, owners))
    order = order[log_odds[order] > 1e-9]
    starts = np.searchsorted(owners[order], np.arange(totals.shape[1] + 1))
    return [
        [(int(slots[i]), float(log_odds[i])) for i in order[start:stop][:SHOWN]]
        for start, stop in pairwise(starts)
    ]
