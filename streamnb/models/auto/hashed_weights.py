"""correction(c) = Σ weight[feature, c] / √(features), over tokens, or over pairs of values

Counts treat each token or value as if it came alone. These weights are learned by AdaGrad on what
the whole model still gets wrong, which tells apart classes that share most of their words.
"""

from __future__ import annotations

from typing import Any

import cython
import numpy as np

from ...stats.arrays import State, drop_column, integers, stored, used, view
from .evidence import NO_FIELD, Evidence
from .example import Hashes
from .tuning import HASHED_WEIGHTS, SMALL_ERROR

if not cython.compiled:
    from math import fabs, sqrt


class HashedWeights:
    """Features share the `rows` of a table by their hash. It is only made once there are some.

    With more classes there are fewer rows: the two halves of the table are added up.
    """

    def __init__(self, rows: int, step: float) -> None:
        self.classes, self.step = 0, step
        self.rows = self.most_rows = rows
        self.is_open = False
        self.weights = view(np.zeros((1, 1), np.float32))
        self.squares = view(np.zeros(1, np.float32))
        self.wrong = integers(2)
        self.sums = view(np.zeros(2))

    def reserve(self, classes: int) -> None:
        self.classes = classes
        if classes > len(self.sums):
            self.wrong, self.sums = integers(2 * classes), view(np.zeros(2 * classes))
        while self.rows * classes > HASHED_WEIGHTS:
            self.rows //= 2
        weights = np.asarray(self.weights)
        if self.is_open and (len(weights) > self.rows or classes > weights.shape[1]):
            self.open(folded(weights, self.rows))

    def open(self, weights: Any) -> None:
        room = self.classes + self.classes // 4
        table = np.zeros((self.rows, max(room, weights.shape[1], 1)), np.float32)
        table[: len(weights), : weights.shape[1]] = weights
        self.weights = view(table)
        if not self.is_open:
            self.squares = view(np.zeros(self.most_rows, np.float32))
        self.is_open = True

    @cython.boundscheck(False)
    def add_evidence(self, features: Hashes, corrections: Evidence, channel: int) -> int:
        """Returns the term, or -1."""
        term = -1
        if self.is_open and features.count > 0:
            for c in range(corrections.classes):
                self.sums[c] = 0.0
            for i in range(features.count):
                row = features.values[i] & (self.rows - 1)
                for c in range(corrections.classes):
                    self.sums[c] += self.weights[row, c]
            term = corrections.open(NO_FIELD, channel, 1 / sqrt(features.count))
            for c in range(corrections.classes):
                corrections.table[c, term] = self.sums[c]
        return term

    def gap(self, feature: int, chosen: int, rival: int) -> float:
        row = feature & (self.rows - 1)
        ahead = self.weights[row, chosen]
        return float(ahead - self.weights[row, rival])

    @cython.boundscheck(False)
    def train(
        self, features: Hashes, errors: memoryview[float], classes: int, mistake: float
    ) -> None:
        """A negative mistake takes a step back, which may only move a weight toward zero."""
        if features.count == 0 or fabs(mistake) < SMALL_ERROR:
            return
        if not self.is_open:
            self.open(np.zeros((0, 0)))
        count = 0
        for c in range(classes):
            self.wrong[count] = c
            count += fabs(errors[c]) >= SMALL_ERROR
        for i in range(features.count):
            own = features.values[i] & (self.most_rows - 1)
            self.squares[own] = self.squares[own] + max(mistake, 0.0) * mistake
            step = self.step / sqrt(self.squares[own] + 1.0)
            row = own & (self.rows - 1)
            for k in range(count):
                c = self.wrong[k]
                before = self.weights[row, c]
                after = before - step * errors[c]
                if mistake < 0:
                    after = min(max(after, min(before, 0.0)), max(before, 0.0))
                self.weights[row, c] = after

    def drop_class(self, c: int) -> None:
        if self.is_open:
            drop_column(self.weights, c)
        self.classes -= 1

    def merge(self, other: HashedWeights, classes: list[int], share: float) -> None:
        """Move toward another model's weights, which saw this share of the records."""
        if other.is_open:
            self.rows = min(self.rows, other.rows)
            self.open(
                folded(np.asarray(self.weights), self.rows) if self.is_open else np.zeros((0, 0))
            )
            weights = np.asarray(self.weights)
            weights *= 1 - share
            theirs = used(other.weights, other.rows, len(classes))
            weights[:, classes] += share * folded(theirs, self.rows)
            np.asarray(self.squares)[:] += np.asarray(other.squares)

    def state(self) -> State:
        """Only what is not zero."""
        state: State = {"halvings": round(np.log2(self.most_rows // self.rows))}
        for name, table in self.tables().items() if self.is_open else ():
            places = np.flatnonzero(table != 0)
            state[name] = {"places": places.astype(np.int32), "values": table.ravel()[places]}
        return state

    def tables(self) -> dict[str, Any]:
        weights = used(self.weights, self.rows, self.classes)
        return {"weights": weights, "squares": np.asarray(self.squares)}

    def restore(self, state: State) -> None:
        self.rows = max(min(self.rows, self.most_rows >> state["halvings"]), 1)
        if "weights" in state:
            self.open(np.zeros((0, 0)))
            for name, table in self.tables().items():
                shape, lowest = (len(state[name]["places"]),), -1e30 * (name == "weights")
                places = stored(state[name], "places", np.int32, shape, 0, table.size - 1)
                table.flat[places] = stored(state[name], "values", np.float32, shape, lowest, 1e30)


def folded(weights: Any, rows: int) -> Any:
    while len(weights) > rows:
        weights = weights[: len(weights) // 2] + weights[len(weights) // 2 :]
    return weights
