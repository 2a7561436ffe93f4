"""A count model's score is a sum over tokens, so a batch need score each token only once."""

from __future__ import annotations

import cython
import numpy as np

from ...stats.arrays import floats, integers, used, view
from ..counts.core import CountingCore
from ..row import Row
from .table import Table

if not cython.compiled:
    from math import fabs

MOST_CELLS = 10**8


class TokenScores:
    """Remembers what the model's own `score` adds for each token, to that of an empty record.

    A token is a sparse batch's column, or else a slot. Its row of `gains` is `places[token]`, or 0
    until it is first met.
    """

    def __init__(self, core: CountingCore, table: Table, tokens: int) -> None:
        self.core, self.table = core, table
        self.single = Row(True)
        self.count, self.classes = 0, core.classes.count
        self.places = integers(table.width if table.sparse else core.vocabulary.count)
        self.gains = floats(tokens + 1, self.classes)
        self.score_single()
        self.empty = view(used(self.core.scores, self.classes).copy())
        self.sums = floats(self.classes)

    def score_single(self) -> None:
        row, self.core.row = self.core.row, self.single
        try:
            self.core.score()
        finally:
            self.core.row = row

    def remember(self, token: int) -> None:
        self.count += 1
        self.places[token] = self.count
        slot = self.core.slot_of(self.table.names[token]) if self.table.sparse else token
        if slot >= 0:
            self.single.clear()
            self.single.push(slot, self.core.single_count())
            self.score_single()
            for c in range(self.classes):
                self.gains[self.count, c] = self.core.scores[c] - self.empty[c]

    def score(self, i: int) -> bool:
        """Fill the model's scores for a row. False if they are too large to be summed exactly."""
        core, table = self.core, self.table
        for c in range(self.classes):
            self.sums[c] = self.empty[c]
        if table.sparse:
            for entry in range(table.starts[i], table.starts[i + 1]):
                self.add(table.columns[entry], table.values[entry])
        else:
            core.read_row(table, i)
            for entry in range(core.row.size):
                self.add(core.row.slots[entry], core.row.values[entry])
        is_exact = True
        for c in range(self.classes):
            core.scores[c] = self.sums[c]
            is_exact &= fabs(self.sums[c]) < 1e6
        return is_exact

    def add(self, token: int, value: float) -> None:
        if self.places[token] == 0:
            self.remember(token)
        self.add_gains(self.places[token], self.core.amount(value))

    @cython.boundscheck(False)
    def add_gains(self, place: int, times: float) -> None:
        for c in range(self.classes):
            self.sums[c] += times * self.gains[place, c]


def token_scores_for(core: CountingCore, table: Table) -> TokenScores | None:
    """None unless the batch's tokens repeat enough to gain by it."""
    tokens, entries = core.vocabulary.count, table.count * table.width
    if table.sparse:
        entries = len(table.values)
        tokens = len(np.unique(table.array.indices)) if entries < table.width else table.width
    is_worth_it = entries >= 2 * tokens and 0 < tokens * core.classes.count <= MOST_CELLS
    return TokenScores(core, table, tokens) if is_worth_it else None
