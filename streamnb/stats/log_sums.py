"""A sum of logarithms for each class, taken as the logarithm of a product wherever that is safe."""

from __future__ import annotations

import cython

from .arrays import floats, grown
from .counts import Counts

if not cython.compiled:
    from math import inf, log

    from .counts import FIRST, SIZE


class LogSums:
    def __init__(self) -> None:
        self.sums = floats(2)
        self.products = floats(2)
        self.terms = floats(2)

    def start(self, classes: int) -> None:
        if classes > len(self.sums):
            self.sums = grown(self.sums, classes)
            self.products = grown(self.products, classes)
            self.terms = grown(self.terms, classes)
        for c in range(classes):
            self.sums[c] = 0.0
            self.products[c] = 1.0

    def add(self, c: int, probability: float, times: float) -> None:
        """Add `times` log(`probability`)."""
        product = self.products[c] * probability
        if times == 1 and 1e-200 < product < 1e200:
            self.products[c] = product
        elif times == 1 and 1e-100 < probability < 1e100:
            self.sums[c] += log(product)
            self.products[c] = 1.0
        else:
            self.sums[c] += times * log(probability) if probability > 0 else -inf

    def add_terms(self, classes: int, times: float) -> None:
        """`add` for each class, of the probability that was put in `terms`."""
        for c in range(classes):
            self.add(c, self.terms[c], times)

    def add_counts(
        self,
        counts: Counts,
        slots: memoryview[int],
        start: int,
        stop: int,
        gains: memoryview[float],
    ) -> int:
        """Add log(1 + count * gain) for each of the slots. Returns how many held any count."""
        filled = 0
        for i in range(start, stop):
            first, is_filled = counts.blocks[slots[i], FIRST], False
            for cell in range(first, first + counts.blocks[slots[i], SIZE]):
                c = counts.owners[cell]
                amount = counts.amounts[cell]
                self.add(c, 1 + amount * gains[c], 1)
                is_filled |= amount > 0
            filled += is_filled
        return filled

    def total(self, c: int) -> float:
        return self.sums[c] + (log(self.products[c]) if self.products[c] != 1 else 0.0)
