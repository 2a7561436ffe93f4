"""The views of one record, and the weights that say how far each is to be believed.

score(c) = log prior(c) + Σ weight[view] * evidence[view, c]
"""

from __future__ import annotations

import cython
import numpy as np

from ...errors import BadInput
from ...stats.arrays import State, fill, floats, grown, integers, stored, used

if not cython.compiled:
    from math import inf, sqrt

    PRESENCE, NORMAL, HISTOGRAM, CATEGORY, WORDS, PAIRS, TRIPLES = range(7)
    WORDS_ROOT, PAIRS_ROOT, TRIPLES_ROOT, RECENT, LATEST, VIEWS = range(7, 13)
    WEIGHT, SQUARES, AVERAGE = range(3)

# Each view's name, first weight, least weight and learning step. A weight may go below
# zero, to correct for a field that it overlaps. A sum over a text is large, so it gets little.
VIEW_TABLE = [
    ("presence", 0.5, -1.5, 0.35),
    ("normal", 0.2, -1.5, 0.35),
    ("histogram", 0.35, -1.5, 0.35),
    ("category", 0.6, -1.5, 0.35),
    *[(name, 0.03, 0.0, 0.01) for name in ("words", "pairs", "triples")],
    *[(f"{name}, damped", 0.5, 0.0, 0.05) for name in ("words", "pairs", "triples")],
    ("recent", 0.15, -1.5, 0.35),
    ("latest", 0.05, -1.5, 0.35),
]
FIRST_WEIGHTS = np.array([entry[1] for entry in VIEW_TABLE]).data
LEAST_WEIGHTS = np.array([entry[2] for entry in VIEW_TABLE]).data
STEPS = np.array([entry[3] for entry in VIEW_TABLE]).data


class Evidence:
    """Term `t` is view `views[t]` of row `owners[t]`. Its evidence is `scales[t] * table[t]`.

    Row `f + 1` of `cells` belongs to field `f`, and row 0 to what is said of the labels alone.
    """

    def __init__(self) -> None:
        self.count = self.rows = self.classes = 0
        self.table = floats(8, 2)
        self.scales = floats(8)
        self.owners = integers(8)
        self.views = integers(8)
        self.cells = floats(1, VIEWS, 3)
        self.errors = floats(2)
        self.sums = floats(2)
        self.counts = floats(2)
        self.totals = floats(2)
        self.trust = 1.0

    def reserve(self, fields: int, classes: int) -> None:
        self.classes = classes
        self.table = grown(self.table, len(self.scales), classes)
        self.errors = grown(self.errors, classes)
        self.sums = grown(self.sums, classes)
        self.counts = grown(self.counts, classes)
        self.totals = grown(self.totals, classes)
        self.cells = grown(self.cells, fields + 1)
        for row in range(self.rows, fields + 1):
            self.reset(row - 1)
        self.rows = fields + 1

    def reset(self, f: int) -> None:
        for view in range(VIEWS):
            self.cells[f + 1, view, WEIGHT] = FIRST_WEIGHTS[view] if f >= 0 else 0.0
            self.cells[f + 1, view, SQUARES] = 0.0
            self.cells[f + 1, view, AVERAGE] = self.cells[f + 1, view, WEIGHT]

    def open(self, f: int, view: int, scale: float) -> int:
        """A new term, whose row of `table` the caller fills."""
        if self.count == len(self.scales):
            self.grow()
        self.owners[self.count] = f + 1
        self.views[self.count] = view
        self.scales[self.count] = scale
        self.count += 1
        return self.count - 1

    def grow(self) -> None:
        self.table = grown(self.table, 2 * self.count)
        self.scales = grown(self.scales, 2 * self.count)
        self.owners = grown(self.owners, 2 * self.count)
        self.views = grown(self.views, 2 * self.count)

    def soften(self, term: int, highest: float) -> None:
        """For a term that holds fourth roots of likelihoods, the largest of which is given.

        4 (root / highest - 1) is the log likelihood near the best class, and never below -4,
        so one wild field cannot decide alone.
        """
        self.scales[term] = 4 / highest if highest > 1e-300 else 0.0

    def add_counted(
        self, f: int, view: int, pooled: float, pooled_total: float, unit: float
    ) -> None:
        """A term for a value that each class had `counts` times out of `totals`.

        Its share of a class is drawn toward its share of all classes by 6 records. The floor keeps
        a value that was seen once from ruling out every other class.
        """
        term = self.open(f, view, 0.0)
        pull, highest = 6 * unit, 0.0
        for c in range(self.classes):
            expected = (self.counts[c] * pooled_total + pull * pooled) / (self.totals[c] + pull)
            root = sqrt(sqrt(expected + 0.15 * unit))
            self.table[term, c] = root
            highest = max(highest, root)
        self.soften(term, highest)

    def weight_of(self, term: int) -> float:
        return self.cells[self.owners[term], self.views[term], WEIGHT] * self.scales[term]

    def damp(self) -> None:
        """The more views there are, the more they repeat each other."""
        if self.count > 16:
            factor = 4 / sqrt(self.count)
            for term in range(self.count):
                self.scales[term] *= factor

    def add_up(self, records: float) -> None:
        """Fill `sums`. Few records cannot support long odds: `trust` keeps the lead of the best
        class under sqrt((records + 40) / 6), and is close to 1 in a model that has seen many.
        """
        for c in range(self.classes):
            self.sums[c] = 0.0
        for term in range(self.count):
            weight = self.weight_of(term)
            for c in range(self.classes):
                self.sums[c] += weight * self.table[term, c]
        best = second = -inf
        for c in range(self.classes):
            second = max(second, min(best, self.sums[c]))
            best = max(best, self.sums[c])
        lead = best - second if self.classes > 1 else 0.0
        self.trust = 1 / sqrt(1 + 6 * lead * lead / (records + 40))
        for c in range(self.classes):
            self.sums[c] *= self.trust

    def train(self, probabilities: memoryview[float], truth: int, w: float, pace: float) -> None:
        """One AdaGrad step down the log loss. Copies of a field come to share one weight.

        A negative `w` takes such a step back. By then the weights may have bent to a run of wrong
        labels, and the step be too small, so they also return a little toward their long average.
        """
        for c in range(self.classes):
            self.errors[c] = w * (probabilities[c] - (c == truth))
        # Steps shrink over the last few hundred mistakes, however many records those take.
        keep = 1 - 0.005 * (1 - probabilities[truth])
        for term in range(self.count):
            slope = 0.0
            for c in range(self.classes):
                slope += self.errors[c] * self.table[term, c]
            slope *= self.scales[term]
            row = self.owners[term]
            view = self.views[term]
            weight = self.cells[row, view, WEIGHT]
            squares = self.cells[row, view, SQUARES]
            if w > 0:
                squares = keep * squares + slope * slope
                self.cells[row, view, SQUARES] = squares
                self.cells[row, view, AVERAGE] += 0.002 * (weight - self.cells[row, view, AVERAGE])
            else:
                squares = max(squares, slope * slope)
                weight += 0.03 * (self.cells[row, view, AVERAGE] - weight)
            weight -= pace * STEPS[view] * slope / sqrt(squares + 8)
            self.cells[row, view, WEIGHT] = max(weight, LEAST_WEIGHTS[view]) if row > 0 else weight

    def merge(self, other: Evidence, theirs: int, f: int, share: float) -> None:
        """Move a field's weights toward another model's, which saw this share of its records."""
        for view in range(VIEWS):
            for part in range(3):
                self.cells[f + 1, view, part] *= 1 - share
                self.cells[f + 1, view, part] += share * other.cells[theirs + 1, view, part]

    def trained_weights(self, f: int) -> dict[str, float]:
        return {
            VIEW_TABLE[view][0]: self.cells[f + 1, view, WEIGHT]
            for view in range(VIEWS)
            if self.cells[f + 1, view, SQUARES] > 0
        }

    def state(self) -> State:
        return {"weights": used(self.cells, self.rows).copy()}

    def restore(self, state: State) -> None:
        cells = stored(state, "weights", np.float64, (self.rows, len(VIEW_TABLE), 3), -1e15, 1e100)
        if cells[:, :, SQUARES].min() < 0:
            raise BadInput("the stored weights are out of range")
        fill(self.cells, cells)
