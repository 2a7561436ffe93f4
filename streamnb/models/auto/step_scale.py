"""Sets how hard each record trains the weights, so that the order of the labels hardly matters.

Labels come in runs: a file sorted by class, or a week's chargebacks in one batch. Trained on in
full, a run would teach the weights that its class is everywhere.
"""

from __future__ import annotations

import numpy as np

from ...errors import BadInput
from ...stats.arrays import State, fill, floats, grown, stored, used
from ...stats.weights import Weights
from .tuning import (
    AHEAD_DECAY,
    CHANCE_RUN,
    EARLY_RECORDS,
    EARLY_SLACK,
    EVEN_SLACK,
    NEW_CLASS_SHARE,
    USUAL_RATE,
)


class StepScale:
    """The current run is of `label`: it has this `length` and its `own` weight, and began when the
    class had this `share`. `ahead` is by how many records each class has trained more than its
    share of all, and `usual` is its recent scale.
    """

    def __init__(self) -> None:
        self.label = -1
        self.length = self.own = self.share = 0.0
        self.ahead = floats(2)
        self.usual = floats(2)

    def reserve(self, classes: int) -> None:
        self.ahead = grown(self.ahead, classes)
        self.usual = grown(self.usual, classes)

    def for_record(self, c: int, weights: Weights, weight: float) -> float:
        """From 0 to 1, for a record of class `c`, which is `weights.size` if it is new."""
        total = weights.total()
        held = weights.values[c] if c < weights.size else 0.0
        if c != self.label:
            self.label, self.length, self.own = c, 0.0, 0.0
            self.share = held / total if held > 0 else 0.0
        before_run = max(held - self.own, 0.0)
        self.length += 1
        self.own += weight
        if held == 0 or weights.size < 2:
            return 0.0

        # A run that is longer than chance would make it trains less and less.
        scale = CHANCE_RUN / max(self.length * (1 - self.share), CHANCE_RUN)
        # A class that is known only from this run has nothing to be compared with yet.
        scale *= (before_run + NEW_CLASS_SHARE * weight) / (held + weight)
        # Where one side is rare, whichever gets ahead waits, so that training keeps the true mix.
        # While the rare side has had few records, the mix is not yet known well enough for that.
        smaller = min(held, total - held)
        evenness = smaller / total * weights.size
        slack = (
            1 + EVEN_SLACK * evenness * evenness + EARLY_SLACK / (EARLY_RECORDS + smaller / weight)
        )
        scale *= min(max(2 - self.ahead[c] / slack, 0.0), 1.0)

        for other in range(weights.size):
            self.ahead[other] = (
                AHEAD_DECAY * self.ahead[other] - scale * weights.values[other] / total
            )
        self.ahead[c] += scale
        self.usual[c] += max(USUAL_RATE, weight / (held + weight)) * (scale - self.usual[c])
        return scale

    def state(self, classes: int) -> State:
        return {
            "label": self.label,
            "run": np.array([self.length, self.own, self.share]),
            "ahead": used(self.ahead, classes).copy(),
            "usual": used(self.usual, classes).copy(),
        }

    def restore(self, state: State, classes: int) -> None:
        self.label = state["label"]
        self.length, self.own, self.share = stored(state, "run", np.float64, (3,)).tolist()
        if not -1 <= self.label < classes:
            raise BadInput("the stored run of labels is out of range")
        fill(self.ahead, stored(state, "ahead", np.float64, (classes,), -1e6, 1e6))
        fill(self.usual, stored(state, "usual", np.float64, (classes,), 0, 1))
