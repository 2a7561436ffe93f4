"""Weighted counts of a few things, such as the classes."""

from __future__ import annotations

import numpy as np

from .arrays import State, drop_column, faded, fill, floats, grown, stored, used


def remainder(held: float, taken: float) -> float:
    """What is left of a sum of weights: 0 within rounding, and negative if it never held that."""
    left = held - taken
    if -1e-6 * held <= left <= 1e-12 * held:
        return 0.0
    return left


class Weights:
    def __init__(self) -> None:
        self.size = 0
        self.values = floats(2)

    def get(self, index: int) -> float:
        return self.values[index]

    def total(self) -> float:
        total = 0.0
        for index in range(self.size):
            total += self.values[index]
        return total

    def update(self, index: int, weight: float) -> None:
        if index >= self.size:
            self.size = index + 1
            self.values = grown(self.values, self.size)
        self.values[index] += weight

    def remove(self, index: int, weight: float) -> None:
        """The caller has checked that the remainder is not negative."""
        self.values[index] = remainder(self.values[index], weight)

    def merge(self, other: Weights, indices: list[int], factor: float) -> None:
        for theirs, ours in enumerate(indices):
            self.update(ours, other.get(theirs) * factor)

    def fade(self, factor: float) -> None:
        fill(self.values, faded(np.asarray(self.values), factor))

    def drop(self, index: int) -> None:
        drop_column(self.values, index)
        self.size -= 1

    def state(self) -> State:
        return {"weights": used(self.values, self.size).copy()}

    def restore(self, state: State, size: int) -> None:
        weights = stored(state, "weights", np.float64, (size,), lowest=1e-300)
        self.size = size
        self.values = grown(self.values, size)
        fill(self.values, weights)
