"""Tells whether other settings did better on the same log, or only differed by chance.

Neighbouring predictions are not independent, so the interval is a jackknife over long stretches of
the log, each left out of both replays at once.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from .curve import Floats
from .sums import CORRECT, LOSS, SCORED, TOP_3
from .totals import average_precision

STRETCHES = 20
FEWEST_STRETCHES = 5
CONFIDENCE = 0.95
MEANS = {"accuracy": CORRECT, "top_3_accuracy": TOP_3, "log_loss": LOSS}


class Trial(NamedTuple):
    """What a comparison needs of one replay."""

    options: str
    figures: dict[str, Any]
    sums: Floats  # `Totals.periods`, by stretch
    histogram: Floats | None  # of the class of interest, by stretch

    def without_each_stretch(self, measure: str) -> Floats | None:
        if measure in MEANS:
            rest = self.sums.sum(axis=1, keepdims=True) - self.sums
            return np.asarray(rest[MEANS[measure]] / np.maximum(rest[SCORED], 1))
        if self.histogram is None:
            return None
        return average_precision(self.histogram.sum(axis=2, keepdims=True) - self.histogram)


def compared(base: Trial, others: list[Trial]) -> list[dict[str, Any]]:
    measures = ["accuracy", "log_loss"]
    measures += ["top_3_accuracy"] * (base.figures["top_3_accuracy"] is not None)
    measures += ["average_precision"] * (base.figures["positive"] is not None)
    measures.sort(key=lambda measure: measure != base.figures["lead"])
    # The more settings are tried, the likelier one is to look good by chance.
    doubt = (1 - CONFIDENCE) / len(others)
    return [
        {
            "options": other.options,
            "scored": other.figures["scored"],
            "measures": {name: difference(base, other, name, doubt) for name in measures},
        }
        for other in others
    ]


def difference(base: Trial, other: Trial, measure: str, doubt: float) -> dict[str, Any]:
    from scipy.special import stdtrit

    ours, theirs = base.figures[measure], other.figures[measure]
    if measure == "average_precision" and base.figures["positive"] != other.figures["positive"]:
        theirs = None
    found = {"value": theirs, "difference": None, "interval": None, "verdict": None}
    if ours is None or theirs is None:
        return found
    gain = found["difference"] = theirs - ours
    one, two = base.without_each_stretch(measure), other.without_each_stretch(measure)
    if one is None or two is None or not len(one) == len(two) >= FEWEST_STRETCHES:
        return found
    error = np.sqrt((len(one) - 1) * np.var(two - one))
    reach = float(stdtrit(len(one) - 1, 1 - doubt / 2) * error)
    if base.histogram is not None and other.histogram is not None and measure not in MEANS:
        # The jackknife cannot see, and so cannot vouch for, what happens within a bin.
        wholes = [each.sum(axis=2) for each in (base.histogram, other.histogram)]
        binned = average_precision(np.stack(wholes, axis=2))
        reach += abs(gain - float(binned[1] - binned[0]))
    if not np.isfinite(reach):
        return found
    is_better = gain < 0 if measure == "log_loss" else gain > 0
    verdict = "unclear" if abs(gain) <= reach + 1e-12 else "better" if is_better else "worse"
    return found | {"interval": [gain - reach, gain + reach], "verdict": verdict}
