"""The model as the engine uses it: classes are text, and thresholds decide.

The caller holds the model's lock around `read`, `forecast`, `learn` and `unlearn`.
"""

from __future__ import annotations

from typing import Any

from ..errors import BadInput, show
from ..models import Model
from .limits import MAX_LABEL_CHARACTERS
from .outcome import Outcome
from .settings import Settings
from .values import text_of

NO_CLASS = "the model has learned no label yet"
ONE_CLASS = "the model has learned only one class so far"


class Learner:
    def __init__(self, model: Model, settings: Settings) -> None:
        self.model = model
        self.core = model.core
        self.thresholds = settings.thresholds
        self.labels: list[Any] = []
        self.names: tuple[str, ...] = ()
        self.labels_by_name: dict[str, Any] = {}
        self.refresh()

    def refresh(self) -> None:
        """Follow the model's classes, which can be any Python values if it was trained directly."""
        if self.core.classes.labels == self.labels:
            return
        labels = list(self.core.classes.labels)
        by_name: dict[str, Any] = {}
        for label in labels:
            name = name_of(label)
            if name in by_name:
                raise BadInput(
                    f"the model has the classes {show(by_name[name])} and {show(label)}, which "
                    "an engine cannot tell apart: train it with one spelling of each"
                )
            by_name[name] = label
        self.labels, self.names, self.labels_by_name = labels, tuple(by_name), by_name

    def read(self, features: Any) -> None:
        self.core.read(features)

    def forecast(self, outcome: Outcome) -> None:
        """Predict the row that was just read."""
        self.refresh()
        count = len(self.names)
        if count < 2:
            # Certainty about the only class seen would, say, block every payment.
            outcome.reason = ONE_CLASS if count else NO_CLASS
            return
        best = self.core.predict()
        scores = outcome.scores
        for c in range(count):
            scores.append(float(self.core.probabilities[c]))
        if self.thresholds:
            best = self.decide(best)
        outcome.prediction = self.names[best]
        outcome.classes = self.names

    def decide(self, likeliest: int) -> int:
        """A class with a threshold is predicted when it reaches it, and otherwise is not."""
        reached = -1
        free = -1
        for c in range(len(self.names)):
            threshold = self.thresholds.get(self.names[c])
            if threshold is None:
                free = self.likelier(c, free, likeliest)
            elif self.core.probabilities[c] >= threshold:
                reached = self.likelier(c, reached, likeliest)
        return reached if reached >= 0 else free if free >= 0 else likeliest

    def likelier(self, c: int, other: int, likeliest: int) -> int:
        if other < 0 or c == likeliest:
            return c
        return c if self.core.probabilities[c] > self.core.probabilities[other] else other

    def learn(self, name: str, weight: float) -> None:
        self.refresh()
        self.core.learn(self.labels_by_name.get(name, name), weight)

    def unlearn(self, name: str, weight: float, learned_at: int) -> None:
        self.refresh()
        self.core.unlearn(self.labels_by_name.get(name, name), weight, self.core.clock - learned_at)

    def reasons(self, features: Any, name: str, count: int) -> dict[str, float]:
        """The terms that speak most for the class, as log odds. Takes the model's lock itself."""
        shares = self.model.explain_one(features, self.labels_by_name[name]).shares
        ranked = sorted([(-share, printable(term)) for term, share in shares.items() if share > 0])
        return {term: -share for share, term in ranked[:count]}


def name_of(label: Any) -> str:
    if isinstance(label, tuple):
        return repr(label)
    return text_of(label, "label", MAX_LABEL_CHARACTERS) or ""


def printable(term: Any) -> str:
    return str(term).encode("utf-8", "backslashreplace").decode()
