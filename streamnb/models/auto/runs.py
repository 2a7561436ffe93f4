"""The labels that came last. A long run of one must not train the weights.

Otherwise a file sorted by class would teach them that every view is always right.
"""

from __future__ import annotations

from ...errors import BadInput
from ...stats.arrays import State
from ...stats.weights import Weights


class Run:
    """`share` is the class's share of all weight when the run began, and `own` is its weight."""

    def __init__(self) -> None:
        self.label = -1
        self.length = self.share = self.own = 0.0

    def extend(self, c: int, weights: Weights, weight: float) -> None:
        """`c` is `weights.size` for a new class."""
        if c != self.label:
            self.label = c
            self.length = self.own = 0.0
            self.share = weights.get(c) / weights.total() if c < weights.size else 0.0
        self.length += 1
        self.own += weight

    def pace(self, weights: Weights, weight: float) -> float:
        """For the record that just extended the run, of a class that is not new."""
        surprise = self.length * (1 - self.share)
        held = weights.get(self.label) + weight
        earlier = max(held - self.own, 0.0) + 0.5 * weight
        return min(1.0, 5 / max(surprise, 1.0)) * min(earlier / held, 1.0)

    def state(self) -> State:
        return {"label": self.label, "length": self.length, "share": self.share, "own": self.own}

    def restore(self, state: State, classes: int) -> None:
        self.label, self.length = state["label"], state["length"]
        self.share, self.own = state["share"], state["own"]
        in_range = [0 <= number < 1e300 for number in (self.length, self.share, self.own)]
        if not all(in_range) or not -1 <= self.label < classes:
            raise BadInput("the stored run of labels is out of range")
