"""The classes that a model has met, with their weights and priors."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import cython
import numpy as np

from ..errors import BadInput, show
from ..stats.arrays import State, floats, grown, used
from ..stats.keys import is_missing, plain, sort_key
from ..stats.weights import Weights

if not cython.compiled:
    from math import log

MAX_CLASSES = 1000


class Classes:
    """`log_prior` is right up to a constant, so that learning changes one entry of it.

    Labels are the same if Python holds them equal. An engine, whose classes are text, also sets
    `name_of`: labels with one name are then the same too, such as 1 and "1".
    """

    def __init__(self, priors: str | dict[Any, float]) -> None:
        self.labels: list[Any] = []
        self.index: dict[Any, int] = {}
        self.count = self.revision = 0
        self.weights = Weights()
        self.learned = priors == "learned"
        self.given = priors if isinstance(priors, dict) else None
        self.log_prior = floats(2)
        self.name_of: Callable[[Any], str] | None = None

    def find(self, label: Any) -> int:
        """The class's index, or -1 for a label that is new."""
        if self.count == 2:  # Quicker than hashing, with no branch on which of them it is.
            c = (self.labels[0] is label) + 2 * (self.labels[1] is label) - 1
            if c >= 0:
                return c
        try:
            c = self.index.get(label, -1)
        except TypeError:
            raise BadInput(
                f"the label {show(label)} is not a single value: "
                "give a string, a number or a boolean"
            ) from None
        return c if c >= 0 or self.name_of is None else self.find_namesake(label)

    def find_namesake(self, label: Any) -> int:
        name_of = self.name_of
        if name_of is None or is_missing(label):
            return -1
        name = name_of(label)
        if name in self.index:
            return self.index[name]
        for c, known in enumerate(self.labels):
            if name_of(known) == name:
                return c
        return -1

    def check_new(self, labels: Sequence[Any]) -> None:
        for label in labels:
            if is_missing(label):
                raise BadInput(
                    f"the label is {show(label)}: give the record's class, or only predict it"
                )
            if self.given is not None and label not in self.given:
                raise BadInput(
                    f"the label {show(label)} has no prior: add it to priors, "
                    f"which lists {show(list(self.given))}"
                )
        if self.count + len(labels) > MAX_CLASSES:
            raise BadInput(
                f"the label {show(labels[MAX_CLASSES - self.count])} is one more than the limit "
                f"of {MAX_CLASSES:,} classes: check that the label is a class, "
                "not an id or an amount"
            )

    def add(self, label: Any) -> int:
        """Open a class that passed `check_new`. Its first `update` must follow."""
        label = plain(label)
        self.index[label] = self.count
        self.labels.append(label)
        self.count += 1
        self.revision += 1
        self.log_prior = grown(self.log_prior, self.count)
        return self.count - 1

    def update(self, c: int, weight: float) -> None:
        self.weights.update(c, weight)
        self.refresh(c)

    def remove(self, c: int, weight: float) -> None:
        """A class that is left with no weight is dropped, and those after it move down."""
        self.weights.remove(c, weight)
        if self.weights.get(c) > 0:
            self.refresh(c)
        else:
            self.weights.drop(c)
            del self.labels[c]
            self.rebuild()

    def refresh(self, c: int) -> None:
        if self.learned:
            self.log_prior[c] = log(self.weights.get(c))
        elif self.given is not None:
            self.log_prior[c] = log(self.given[self.labels[c]])

    def rebuild(self) -> None:
        self.count = len(self.labels)
        self.revision += 1
        self.index = {label: c for c, label in enumerate(self.labels)}
        self.log_prior = grown(self.log_prior, self.count)
        for c in range(self.count):
            self.refresh(c)

    def precedes(self, c: int, other: int) -> bool:
        """Ties go to the label that sorts first, whichever was learned first."""
        return sort_key(self.labels[c]) < sort_key(self.labels[other])

    def log_prior_total(self) -> float:
        return float(np.logaddexp.reduce(used(self.log_prior, self.count)))

    def merge(self, other: Classes, factor: float) -> list[int]:
        """Add another model's classes. Returns where each of them is here."""
        found = [c for c in map(self.find, other.labels) if c >= 0]
        if len(set(found)) < len(found):
            raise BadInput(
                f"the other model's classes {show(other.labels)} hold two that an engine cannot "
                "tell apart: train it with one spelling of each"
            )
        new = [label for label in other.labels if self.find(label) < 0]
        self.check_new(new)
        for label in new:
            self.add(label)
        indices = [self.find(label) for label in other.labels]
        self.weights.merge(other.weights, indices, factor)
        self.rebuild()
        return indices

    def fade(self, factor: float) -> None:
        self.weights.fade(factor)
        self.rebuild()

    def state(self) -> State:
        return {"labels": list(self.labels), **self.weights.state()}

    def restore(self, state: State) -> None:
        labels = list(state["labels"])
        self.check_new(labels)
        self.weights.restore(state, len(labels))
        self.labels = labels
        self.rebuild()
        if len(self.index) != self.count:
            raise BadInput("the stored labels repeat")
