"""Scores a replay's predictions against its labels."""

from __future__ import annotations

from typing import Any

import numpy as np

from streamnb import Engine
from streamnb.engine.learner import name_of
from streamnb.engine.values import without_point

from .changes import changes_in
from .comparison import STRETCHES, Trial
from .curve import Floats, Points
from .recorder import Recorder
from .sums import CORRECT, LAST_LABEL, LOSS, MAJORITY, SCORED, TOP_3
from .totals import Calibration
from .wanted import Wanted

__all__ = ["Evaluation", "Wanted"]

# Accuracy says little of a class that is rarer than this, or of one guess among so many classes.
RARE_SHARE = 0.1
MANY_CLASSES = 10
ANSWERED_SHARES = (0.9, 0.75, 0.5)


class Evaluation:
    """Covers the labels that the engine scores from now on."""

    def __init__(self, engine: Engine, wanted: Wanted) -> None:
        self.wanted = wanted
        self.recorder = Recorder(engine, wanted)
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
        scored = int(totals.periods[SCORED].sum())
        lead = "top_3_accuracy" if len(present) >= MANY_CLASSES else "accuracy"
        if positive in present and present[positive]["support"] < RARE_SHARE * scored:
            lead = "average_precision"
        return {
            "scored": scored,
            "lead": lead,
            "left_out": censoring.left_out if censoring else 0,
            "accuracy": totals.mean(CORRECT),
            "top_3_accuracy": totals.mean(TOP_3) if len(numbers) > 3 else None,
            "log_loss": totals.mean(LOSS),
            "baselines": {"majority": totals.mean(MAJORITY), "last_label": totals.mean(LAST_LABEL)},
            "macro_f1": mean([each["f1"] for each in classes.values()]),
            "positive": positive if positive in present else None,
            "roc_auc": mean([each["roc_auc"] for each in judged]),
            "average_precision": mean([each["average_precision"] for each in judged]),
            "thresholds": self.thresholds(str(positive), points) if points else [],
            "answers": self.answers() if scored else [],
            "changes": changes_in(totals, [seen.name for seen in self.recorder.classes]),
            "classes": classes,
            "confusion": {"classes": list(numbers), "counts": confusion.tolist()},
            "calibration": (Calibration.of(points) if points else totals.confidence).bins(),
        }

    def thresholds(self, positive: str, points: Points) -> list[dict[str, Any]]:
        wanted = self.wanted
        unreached = dict.fromkeys(["threshold", "precision", "recall"])
        found: list[tuple[str, float | None, Any]] = [
            ("f1", None, points.best_f1()),
            ("precision", wanted.precision, points.for_precision(wanted.precision)),
            ("recall", wanted.recall, points.for_recall(wanted.recall)),
        ]
        if costs := self.totals.costs.get(self.numbers[positive]):
            found.insert(0, ("cost", None, costs.cheapest()))
        return [
            {"goal": goal, "wanted": value, **(at or unreached)}
            | {
                "option": f"{positive}={at['threshold']!r}"
                if at and at["threshold"] is not None
                else None
            }
            for goal, value, at in found
        ]

    def answers(self) -> list[dict[str, Any]]:
        """Accuracy against the share that is answered, at some values of --min-confidence."""
        totals, wanted = self.totals, self.wanted.accuracy
        found: list[dict[str, Any]] = []
        if totals.min_confidence:
            count, right = totals.answered.tolist()
            accuracy = right / count if count > 0 else None
            share = max(count, 0) / totals.position
            found.append(answer("given", None, totals.min_confidence, share, accuracy))
        points = totals.answers.points()
        if points is None:
            return [*found, answer("accuracy", wanted, None, None, None)]
        shares = points.flagged_share
        places = [("accuracy", wanted, np.flatnonzero(points.precision >= wanted)[-1:])]
        places += [("share", each, np.flatnonzero(shares >= each)[:1]) for each in ANSWERED_SHARES]
        for goal, value, place in places:
            if not len(place):
                found.append(answer(goal, value, None, None, None))
                continue
            at, share = points.at(place[0]), float(shares[place[0]])
            least = 0.0 if share == 1 else at["threshold"]
            found.append(answer(goal, value, least, share, at["precision"]))
        return found

    def histogram(self, name: str | None) -> Floats | None:
        return self.totals.histograms.get(self.numbers.get(name or "", -1))

    def trial(self, options: str, figures: dict[str, Any]) -> Trial:
        used = self.totals.periods_used
        count = min(STRETCHES, used)
        starts = np.arange(count) * used // count
        histogram = self.histogram(figures["positive"])
        if histogram is not None:
            histogram = np.add.reduceat(histogram, starts, axis=2)
        return Trial(options, figures, np.add.reduceat(self.totals.periods, starts, 1), histogram)


def answer(goal: str, wanted: float | None, *figures: float | None) -> dict[str, Any]:
    names = ("min_confidence", "answered", "accuracy")
    return {"goal": goal, "wanted": wanted, **dict(zip(names, figures, strict=True))}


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
