"""Scores a replay's predictions against its labels."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from streamnb import Engine
from streamnb.engine.learner import name_of
from streamnb.engine.values import without_point

from .curve import Floats, Points
from .recorder import Recorder
from .totals import CORRECT, LAST_LABEL, LOSS, MAJORITY, SCORED, Calibration


class Wanted(NamedTuple):
    """The class of interest, and what its threshold should reach."""

    positive: str | None = None
    precision: float = 0.9
    recall: float = 0.9


class Evaluation:
    """Covers the labels that the engine scores from now on."""

    def __init__(self, engine: Engine, wanted: Wanted) -> None:
        self.wanted = wanted
        self.recorder = Recorder(engine)
        self.totals = self.recorder.totals
        counts = engine.model.class_counts
        self.recorder.start_from({name_of(label): counts[label] for label in counts})
        engine.observer = self.recorder.observe

    @property
    def numbers(self) -> dict[str, int]:
        """The classes in order of name, each with its place in the totals."""
        return dict(
            sorted((seen.name, number) for number, seen in enumerate(self.recorder.classes))
        )

    def sums(self) -> Floats:
        """The sums so far, in the order of the rows of `Totals.periods`."""
        self.recorder.flush()
        return np.asarray(self.totals.periods.sum(axis=1))

    def points(self, name: str) -> Points | None:
        number = self.numbers.get(name)
        return None if number is None else self.totals.curves[number].points()

    def figures(self) -> dict[str, Any]:
        if censoring := self.recorder.censoring:
            censoring.release()
        self.recorder.flush()
        totals, numbers = self.totals, self.numbers
        order = list(numbers.values())
        confusion = np.maximum(totals.confusion[np.ix_(order, order)], 0)
        classes = {
            name: class_figures(confusion, index, totals.curves[number].points())
            for index, (name, number) in enumerate(numbers.items())
        }
        present = {name: figures for name, figures in classes.items() if figures["support"]}
        positive = self.wanted.positive
        if positive is not None and positive not in present:
            names = {without_point(name): name for name in present}
            positive = names.get(without_point(positive), positive)
        if positive is None and len(present) == 2:
            positive = min(reversed(present), key=lambda name: present[name]["support"])
        judged = [present[positive]] if positive in present else list(present.values())
        points = self.points(positive) if positive in present else None
        return {
            "scored": int(totals.periods[SCORED].sum()),
            "left_out": censoring.left_out if censoring else 0,
            "accuracy": totals.mean(CORRECT),
            "log_loss": totals.mean(LOSS),
            "baselines": {"majority": totals.mean(MAJORITY), "last_label": totals.mean(LAST_LABEL)},
            "macro_f1": mean([each["f1"] for each in classes.values()]),
            "positive": positive if positive in present else None,
            "roc_auc": mean([each["roc_auc"] for each in judged]),
            "average_precision": mean([each["average_precision"] for each in judged]),
            "thresholds": self.thresholds(str(positive), points) if points else [],
            "classes": classes,
            "confusion": {"classes": list(numbers), "counts": confusion.tolist()},
            "calibration": (Calibration.of(points) if points else totals.confidence).bins(),
        }

    def thresholds(self, positive: str, points: Points) -> list[dict[str, Any]]:
        wanted = self.wanted
        unreached = dict.fromkeys(["threshold", "precision", "recall"])
        found = [
            ("f1", None, points.best_f1()),
            ("precision", wanted.precision, points.for_precision(wanted.precision)),
            ("recall", wanted.recall, points.for_recall(wanted.recall)),
        ]
        return [
            {"goal": goal, "wanted": value, **(at or unreached)}
            | {"option": at and f"{positive}={at['threshold']!r}"}
            for goal, value, at in found
        ]


def class_figures(confusion: Any, index: int, points: Points | None) -> dict[str, Any]:
    hits = int(confusion[index, index])
    support, predicted = int(confusion[index].sum()), int(confusion[:, index].sum())
    return {
        "support": support,
        "precision": hits / predicted if predicted else None,
        "recall": hits / support if support else None,
        "f1": 2 * hits / (support + predicted) if support + predicted else None,
        "roc_auc": points and points.roc_auc(),
        "average_precision": points and points.average_precision(),
    }


def mean(values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return sum(known) / len(known) if known else None
