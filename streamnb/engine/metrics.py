"""Running accuracy, log loss, precision and recall: over all time, and over recent labels."""

from __future__ import annotations

from typing import Any

import cython

from .outcome import Forecast

if not cython.compiled:
    from math import log

# In the recent figures, a label counts half as much after this many more.
HALF_LIFE = 1000
GROWTH = 2 ** (1 / HALF_LIFE)
# The loss of a probability of 0 is that of this one.
SMALLEST_PROBABILITY = 1e-15


class Sum:
    """A plain sum, and one in which later terms have greater weight."""

    def __init__(self, total: float = 0.0, recent: float = 0.0) -> None:
        self.total = total
        self.recent = recent

    def add(self, amount: float, weight: float) -> None:
        self.total += amount
        self.recent += amount * weight


class Tally:
    """How often a class was the label, was the prediction, and was both."""

    def __init__(self) -> None:
        self.actual = Sum()
        self.predicted = Sum()
        self.correct = Sum()


class Metrics:
    def __init__(self) -> None:
        self.steps = 0
        self.weight = 1.0  # grows with each step, which saves shrinking every sum
        self.scored = Sum()
        self.correct = Sum()
        self.loss = Sum()
        self.tallies: dict[str, Tally] = {}

    def score(self, forecast: Forecast, label: str) -> None:
        self.steps += 1
        self.weight *= GROWTH
        if self.weight > 1e100:
            for part in self.sums():
                part.recent /= self.weight
            self.weight = 1.0
        self.count(forecast, label, 1.0, self.weight)

    def retract(self, forecast: Forecast, label: str, step: int) -> None:
        """Takes back what `score` added at that step."""
        age = max(self.steps - step, 0)
        self.count(forecast, label, -1.0, self.weight * 0.5 ** (age / HALF_LIFE))
        tally = self.tallies.get(label)
        if tally is not None and tally.actual.total == 0 and tally.predicted.total == 0:
            del self.tallies[label]

    def count(self, forecast: Forecast, label: str, sign: float, weight: float) -> None:
        if forecast.prediction is None:
            return
        probability = 0.0
        for index in range(len(forecast.classes)):
            if forecast.classes[index] == label:
                probability = forecast.scores[index]
                break
        self.scored.add(sign, weight)
        self.loss.add(-sign * log(max(probability, SMALLEST_PROBABILITY)), weight)
        tally = self.tally(label)
        tally.actual.add(sign, weight)
        if forecast.prediction == label:
            self.correct.add(sign, weight)
            tally.correct.add(sign, weight)
        else:
            tally = self.tally(forecast.prediction)
        tally.predicted.add(sign, weight)

    def tally(self, name: str) -> Tally:
        tally = self.tallies.get(name)
        if tally is None:
            tally = self.tallies[name] = Tally()
        return tally

    def sums(self) -> list[Sum]:
        sums = [self.scored, self.correct, self.loss]
        for tally in self.tallies.values():
            sums += [tally.actual, tally.predicted, tally.correct]
        return sums

    def summary(self) -> dict[str, Any]:
        classes = {}
        for name in sorted(self.tallies):
            tally = self.tally(name)
            classes[name] = {
                "support": int(tally.actual.total),
                **self.ratios("precision", tally.correct, tally.predicted),
                **self.ratios("recall", tally.correct, tally.actual),
            }
        return {
            "scored": int(self.scored.total),
            **self.ratios("accuracy", self.correct, self.scored),
            **self.ratios("log_loss", self.loss, self.scored),
            "classes": classes,
        }

    def ratios(self, name: str, part: Sum, whole: Sum) -> dict[str, float | None]:
        # Below this, a recent sum is long forgotten, or is what rounding left of a retraction.
        is_recent = whole.total > 0 and whole.recent > 1e-6 * self.weight
        return {
            name: max(0.0, part.total / whole.total) if whole.total > 0 else None,
            f"recent_{name}": max(0.0, part.recent / whole.recent) if is_recent else None,
        }

    def to_state(self) -> tuple[Any, ...]:
        sums = []
        for part in self.sums():
            sums.append((part.total, part.recent))
        return self.steps, self.weight, list(self.tallies), sums

    def restore(self, state: tuple[Any, ...]) -> None:
        self.steps, self.weight, names, sums = state
        self.tallies = {name: Tally() for name in names}
        for part, pair in zip(self.sums(), sums, strict=True):
            part.total, part.recent = pair
