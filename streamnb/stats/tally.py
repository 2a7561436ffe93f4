"""How many tokens have each count, so that a sum over all tokens takes one step per count."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from .arrays import fill, floats, grown


class Tally:
    """`counts` are distinct, above zero and sorted. `repeats` says how many tokens have each."""

    def __init__(self, counts: NDArray[np.float64]) -> None:
        distinct, repeats = np.unique(counts[counts > 0], return_counts=True)
        self.size = len(distinct)
        self.tokens = float(repeats.sum())
        self.counts = floats(self.size + 4)
        self.repeats = floats(self.size + 4)
        fill(self.counts, distinct)
        fill(self.repeats, repeats)

    def position(self, count: float) -> int:
        """Of the first count that is at least this."""
        low, high = 0, self.size
        while low < high:
            middle = (low + high) // 2
            if self.counts[middle] < count:
                low = middle + 1
            else:
                high = middle
        return low

    def move(self, before: float, after: float) -> None:
        """One token's count has changed."""
        position = self.position(before)
        is_alone = before > 0 and self.repeats[position] == 1
        keeps_rank = position + 1 >= self.size or after < self.counts[position + 1]
        if is_alone and keeps_rank and after > before:
            self.counts[position] = after
        else:
            if before > 0:
                self.leave(position)
            if after > 0:
                self.join(self.position(after), after)

    def leave(self, position: int) -> None:
        self.tokens -= 1
        self.repeats[position] -= 1
        if self.repeats[position] == 0:
            self.size -= 1
            for i in range(position, self.size):
                self.counts[i] = self.counts[i + 1]
                self.repeats[i] = self.repeats[i + 1]

    def join(self, position: int, count: float) -> None:
        if position == self.size or self.counts[position] != count:
            if self.size == len(self.counts):
                self.counts = grown(self.counts, self.size + 1)
                self.repeats = grown(self.repeats, self.size + 1)
            for i in range(self.size, position, -1):
                self.counts[i] = self.counts[i - 1]
                self.repeats[i] = self.repeats[i - 1]
            self.counts[position] = count
            self.repeats[position] = 0.0
            self.size += 1
        self.tokens += 1
        self.repeats[position] += 1

    def at_least(self, count: float) -> float:
        tokens = 0.0
        for i in range(self.position(count), self.size):
            tokens += self.repeats[i]
        return tokens
