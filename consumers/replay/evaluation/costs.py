"""What the misses and false alarms of one class would have cost, at each threshold."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from .curve import Floats

# An amount, or the name of the field that holds it.
Cost = float | str


def round_thresholds() -> Floats:
    """Short to write, and ever closer toward 0 and 1. Sums are exact at each of them."""
    small = [float(f"{digits}e-{power}") for power in range(3, 15) for digits in range(10, 100)]
    tiny = [float(f"1e-{power}") for power in range(14, 308)]
    large = [round(1 - each, 15) for each in small]
    return np.array(sorted({*tiny, *small, *(np.arange(100, 901) / 1000), *large, 1.0}))


class Costs:
    def __init__(self) -> None:
        self.thresholds = round_thresholds()
        # For the class's records and for the others: how many, and their cost. The first bin is
        # below every threshold.
        self.sums = np.zeros((4, len(self.thresholds) + 1))
        self.as_predicted = 0.0
        self.unknown = 0  # records whose cost is not known

    def add(self, scores: Floats, is_own: Any, is_flagged: Any, sign: Any, costs: Floats) -> None:
        """`costs` has a row for a miss and one for a false alarm."""
        cost = np.where(is_own, costs[0], costs[1])
        self.unknown += int(sign[np.isnan(cost)].sum())
        cost = np.nan_to_num(cost) * sign
        self.as_predicted += float(cost[is_own != is_flagged].sum())
        bins = np.searchsorted(self.thresholds, scores, "right")
        parts = (sign * is_own, sign * ~is_own, cost * is_own, cost * ~is_own)
        for row, values in zip(self.sums, parts, strict=True):
            row += np.bincount(bins, values, len(row))

    def cheapest(self) -> dict[str, Any]:
        """The threshold is None where no alarm at all is cheapest."""
        reaching = self.sums[:, ::-1].cumsum(axis=1)[:, ::-1]
        own, _, all_missed, _ = reaching[:, 0]
        hits, false_alarms, caught, wasted = reaching[:, 1:]
        totals = all_missed - caught + wasted
        equals = np.flatnonzero(totals == totals.min())
        best = equals[len(equals) // 2]
        found: dict[str, Any] = dict.fromkeys(["threshold", "precision", "recall"])
        cost = all_missed
        if totals[best] < all_missed and hits[best] > 0:
            cost = totals[best]
            found["threshold"] = float(self.thresholds[best])
            found["precision"] = float(hits[best] / (hits[best] + false_alarms[best]))
            found["recall"] = float(hits[best] / own)
        return found | {
            "cost": float(cost),
            "cost_with_no_alarms": float(all_missed),
            "cost_as_predicted": self.as_predicted,
            "saved": float(all_missed - cost),
            "unknown_costs": self.unknown,
        }


def amounts(cost: Cost, records: list[dict[Any, Any]]) -> Floats:
    if not isinstance(cost, str):
        return np.full(len(records), cost)
    return np.array([amount_in(record.get(cost)) for record in records])


def amount_in(value: Any) -> float:
    """NaN for anything but a number of 0 or more."""
    try:
        amount = float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan
    return amount if 0 <= amount < 1e100 else math.nan
