"""Collects the most confident mistakes, each explained by the model as it stood then."""

from __future__ import annotations

import heapq
from typing import Any, NamedTuple

from streamnb import Engine
from streamnb.engine import Outcome, Scored
from streamnb.errors import BadInput

from ..batch import Process

KEPT = 12
REASONS = 5


class Mistake(NamedTuple):
    odds: float  # of the prediction against all other classes
    order: int
    id: Any
    label: str
    prediction: str
    probability: float
    features: dict[Any, Any]
    reasons: list[tuple[Any, float]]
    is_late: bool  # explained only when its label came, by a model that had moved on


class Mistakes:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.heap: list[Mistake] = []
        self.count = 0
        self.includes_late = True
        self.failure: Exception | None = None

    def watching(self, process: Process) -> Process:
        """Looks at each record first, since afterwards the model has learned from it."""

        def watched(record: Any, time: float | None, key: Any, is_label: bool) -> Outcome:
            self.look(self.engine.assess(record, time, key, is_label))
            return process(record, time, key, is_label)

        return watched

    def look(self, outcome: Outcome) -> None:
        """Takes a prediction that the model has just made, and has not learned from."""
        if outcome.prediction is not None:
            self.includes_late = outcome.label is None
            if outcome.label is not None:
                self.consider(outcome, is_late=False)

    def observe(self, scored: Scored) -> None:
        if self.includes_late and scored.prediction is not None:
            self.consider(scored, is_late=True)

    def consider(self, forecast: Any, is_late: bool) -> None:
        """A failure here is the report's, and must not end the run."""
        try:
            if forecast.prediction != forecast.label and self.failure is None:
                self.keep_if_worst(forecast, is_late)
        except Exception as error:
            self.failure = error

    def keep_if_worst(self, forecast: Any, is_late: bool) -> None:
        label, prediction = forecast.label, forecast.prediction
        # The first label of a class was no mistake that the model could have avoided.
        if label not in forecast.classes:
            return
        probabilities = dict(zip(forecast.classes, forecast.scores, strict=True))
        # Not 1 - p, which rounds to 0 for the very mistakes that are sought.
        others = sum(p for name, p in probabilities.items() if name != prediction)
        odds = probabilities[prediction] / max(others, 1e-300)
        if len(self.heap) == KEPT and odds < self.heap[0].odds:
            return
        features = forecast.features
        if any(kept.label == label and kept.features == features for kept in self.heap):
            return
        self.count += 1
        reasons = self.reasons(forecast)
        found = (forecast.id, label, prediction, probabilities[prediction], features, reasons)
        push = heapq.heappushpop if len(self.heap) == KEPT else heapq.heappush
        push(self.heap, Mistake(odds, self.count, *found, is_late))

    def reasons(self, past: Any) -> list[tuple[Any, float]]:
        try:
            found = self.engine.explain_past(
                past.features, past.context, past.prediction, past.label
            )
        except BadInput:  # A correction has since removed one of the classes.
            return []
        return [(term, share) for term, share in found.shares.items() if share > 0][:REASONS]

    def worst(self) -> list[Mistake]:
        if self.failure is not None:
            raise self.failure
        return sorted(self.heap, reverse=True)
