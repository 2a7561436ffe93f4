"""A count model's score is a sum over tokens, so a batch need score each token only once."""

from __future__ import annotations

import cython
import numpy as np
from numpy.typing import NDArray

from ...stats.arrays import floats, integers, used, view
from ..counts.core import CountingCore
from ..row import Row
from .table import Table

if not cython.compiled:
    from math import fabs, inf

MOST_CELLS = 10**8


class TokenScores:
    """`gains` has a row for each token: what the model's own `score` adds to an empty record's.

    An entry of the batch is a row of `gains`, in `places`, and how often it counts, in `amounts`.
    They are those of a whole sparse batch, or of a dense batch's current row.
    """

    def __init__(self, core: CountingCore, table: Table, tokens: int) -> None:
        self.core, self.table = core, table
        self.single = Row(True)
        self.classes, self.room = core.classes.count, -1
        self.gains = floats(tokens, (self.classes + 3) // 4 * 4)
        self.is_scored = integers(tokens, dtype=np.uint8)
        self.score_single()
        self.empty = view(used(self.core.scores, self.classes).copy())
        self.sums = floats(self.classes + 3)

    def score_single(self) -> None:
        row, self.core.row = self.core.row, self.single
        try:
            self.core.score()
        finally:
            self.core.row = row

    def score_token(self, slot: int, place: int) -> None:
        self.is_scored[place] = True
        if slot >= 0:
            self.single.clear()
            self.single.push(slot, inf if self.core.is_binary else 1.0)
            self.score_single()
            for c in range(self.classes):
                self.gains[place, c] = self.core.scores[c] - self.empty[c]

    def score_columns(self, chosen: NDArray[np.intp]) -> None:
        """In their order, which is mostly that of the model's own tables."""
        table, columns = self.table, view(chosen.astype(np.int32))
        is_packed = len(self.gains) < table.width
        for k in range(len(columns)):
            self.score_token(self.core.slot_of(table, columns[k]), k if is_packed else columns[k])
        self.places, self.amounts = table.columns, table.values
        if is_packed:
            place_of = np.zeros(table.width, np.int32)
            place_of[chosen] = np.arange(len(columns))
            self.places = view(place_of[table.array.indices])
        if self.core.is_binary:
            self.amounts = self.amounts_of(table.values, len(table.values))

    def amounts_of(self, values: memoryview[float], size: int) -> memoryview[float]:
        amounts = floats(size + 1)
        for entry in range(size):
            amounts[entry] = self.core.amount(values[entry])
        return amounts

    def read_dense(self, i: int) -> int:
        """Returns the number of entries."""
        core, row = self.core, self.core.row
        core.read_row(self.table, i)
        for entry in range(row.size):
            if not self.is_scored[row.slots[entry]]:
                self.score_token(row.slots[entry], row.slots[entry])
        for entry in range(row.size if core.is_binary else 0):
            row.values[entry] = core.amount(row.values[entry])
        if row.room != self.room:  # It has new arrays.
            self.places, self.amounts, self.room = row.slots, row.values, row.room
        return row.size

    def score(self, i: int) -> bool:
        """Fill the model's scores for a row. False if they are too large to be summed exactly."""
        start = self.table.starts[i] if self.table.sparse else 0
        stop = self.table.starts[i + 1] if self.table.sparse else self.read_dense(i)
        if start < 0 or stop > len(self.places):
            raise IndexError(i)
        for four in range((self.classes + 3) // 4):
            self.sum_four_classes(4 * four, start, stop)
        is_exact = True
        for c in range(self.classes):
            self.core.scores[c] = self.empty[c] + self.sums[c]
            is_exact &= fabs(self.core.scores[c]) < 1e6
        return is_exact

    @cython.boundscheck(False)
    def sum_four_classes(self, c: int, start: int, stop: int) -> None:
        """Four sums stay in registers, and vectorise."""
        first = second = third = fourth = 0.0
        for entry in range(start, stop):
            place, times = self.places[entry], self.amounts[entry]
            first += times * self.gains[place, c]
            second += times * self.gains[place, c + 1]
            third += times * self.gains[place, c + 2]
            fourth += times * self.gains[place, c + 3]
        self.sums[c], self.sums[c + 1] = first, second
        self.sums[c + 2], self.sums[c + 3] = third, fourth


def used_columns(table: Table) -> NDArray[np.intp]:
    """Of a sparse batch. This also proves that each entry's column is one of the batch's."""
    is_used = integers(table.width or 1, dtype=np.uint8)
    columns = table.columns
    for entry in range(len(columns)):
        is_used[columns[entry]] = True
    return np.flatnonzero(np.asarray(is_used).view(bool))


def token_scores_for(core: CountingCore, table: Table) -> TokenScores | None:
    """None unless the batch's tokens repeat enough to gain by it."""
    tokens, entries = core.vocabulary.count, table.count * table.width
    if table.sparse:
        columns = used_columns(table)
        tokens, entries = len(columns), len(table.values)
    if entries < 2 * tokens or not 0 < tokens * core.classes.count <= MOST_CELLS:
        return None
    if not table.sparse:
        return TokenScores(core, table, tokens)
    scores = TokenScores(core, table, table.width if table.width < 2 * tokens else tokens)
    scores.score_columns(columns)
    return scores
