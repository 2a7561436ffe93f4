"""log P(x | c) = Σ log P(t on | c) over x's tokens + Σ log P(t off | c) over all the others"""

from __future__ import annotations

from typing import Any

import cython
import numpy as np

from ..stats.arrays import State, floats, grown
from ..stats.log_sums import LogSums
from ..stats.tally import Tally
from .batch.inputs import Reads
from .batch.table import Table
from .core import never_learned
from .counts.core import CountingCore
from .counts.model import TokenModel
from .counts.smoothing import Method
from .settings import Priors, number

if not cython.compiled:
    from math import inf

    from ..stats.weights import remainder

ABSENT = "(absent tokens)"


class BernoulliNB(TokenModel):
    """Naive Bayes for whether each token occurs: a value above `true_threshold` is on.

    Parameters
    ----------
    alpha
        The strength of smoothing. Each method has a default of its own.
    true_threshold
        A value above this counts as present.
    smoothing
        "laplace", "jelinek-mercer", "dirichlet" or "absolute".
    priors
        "learned", "uniform", or a dict of each class's probability.
    half_life
        A record counts half after this many more are learned.

    Examples
    --------
    >>> model = BernoulliNB()
    >>> model.learn_one({"red": 9}, "a")
    >>> model.learn_one({"blue": 1}, "b")
    >>> round(model.predict_proba_one({"red": 1})["a"], 3)
    0.8
    """

    kind = "bernoulli"
    true_threshold: float

    def __init__(
        self,
        alpha: float | None = None,
        true_threshold: float = 0.0,
        *,
        smoothing: Method = "laplace",
        priors: Priors = "learned",
        half_life: float | None = None,
    ) -> None:
        threshold = number("true_threshold", true_threshold, -1e100, 1e100)
        TokenModel.__init__(
            self, BernoulliCore, priors, half_life, smoothing, alpha, true_threshold=threshold
        )

    @property
    def _reads(self) -> Reads:
        return "sparse" if self.true_threshold >= 0 else "dense"  # Otherwise a zero is on.


class BernoulliCore(CountingCore):
    """The sum over absent tokens is that over all tokens, less the record's own.

    `all_off` holds it for each class's counted tokens, from its `Tally`. Tokens that are never off
    in the class would make it infinite, so they are left out and counted in `always_on`.
    The `background` is the mean rate of all tokens: one for each would cost the whole vocabulary.
    """

    def __init__(self, settings: dict[str, Any]) -> None:
        self.log_sums = LogSums()
        self.tallies: list[Tally] = []
        self.all_off = floats(2)
        self.always_on = floats(2)
        self.unmet = floats(2)
        self.stale = floats(2)
        self.background = 0.0
        self.is_tallied = True
        CountingCore.__init__(self, settings, True, False)

    def open_columns(self, table: Table) -> None:
        CountingCore.open_columns(self, table)
        # Past this size, tallying afresh is quicker than following each count.
        self.is_tallied &= table.array.nnz < 2 * self.counts.filled + table.width

    def close_columns(self, table: Table, zeros: memoryview[float]) -> None:
        CountingCore.close_columns(self, table, zeros)
        if not self.is_tallied:
            self.retally()

    def prepare(self) -> int:
        if not self.is_tallied:  # A batch was interrupted.
            self.retally()
        pseudocount, background = self.smoothing.alpha * self.unit, 0.0
        if self.smoothing.uses_background and self.counts.kinds[0] > 0:
            chances = self.classes.weights.total() * self.counts.kinds[0]
            background = min(self.counts.pooled_total(0) / chances, 1.0)
        all_stale = pseudocount != self.smoothing.pseudocount or background != self.background
        self.smoothing.pseudocount, self.background = pseudocount, background
        self.log_sums.start(self.classes.count)
        for c in range(self.classes.count):
            if all_stale or self.stale[c]:
                self.refresh(c)
        return self.row.size + 1

    def refresh(self, c: int) -> None:
        tally = self.tallies[c]
        self.stale[c] = self.always_on[c] = 0.0
        for i in range(tally.size):
            off = self.chance_of_state(tally.counts[i], c, False)
            if off > 0:
                self.log_sums.add(c, off, tally.repeats[i])
            else:
                self.always_on[c] += tally.repeats[i]
        self.all_off[c] = self.log_sums.total(c)

    def chance_of_state(self, count: float, c: int, on: bool) -> float:
        total = self.classes.weights.values[c]
        without = total - count if total - count > 1e-12 * total else 0.0
        own, background = (count, self.background) if on else (without, 1 - self.background)
        freed = 0.0
        if self.smoothing.discounts:
            freed = self.smoothing.discount(count) + self.smoothing.discount(without)
            own -= self.smoothing.discount(own)
        return self.smoothing.estimate(own, total, 2.0, background, freed)

    def add_evidence(self, start: int, stop: int) -> None:
        self.log_sums.start(self.classes.count)
        for i in range(start, min(stop, self.row.size)):
            if self.row.values[i] > self.threshold:
                self.counts.gather(self.row.slots[i])
                for c in range(self.classes.count):
                    self.log_sums.add(c, self.chance_of_state(self.counts.by_class[c], c, True), 1)
        for c in range(self.classes.count):
            self.scores[c] += self.log_sums.total(c)
        if stop > self.row.size:
            self.add_absences()

    def add_absences(self) -> None:
        self.log_sums.start(self.classes.count)
        for c in range(self.classes.count):
            self.unmet[c] = self.always_on[c]
            tally = self.tallies[c]
            uncounted = self.counts.kinds[0] - tally.tokens
            if uncounted > 0:
                self.log_sums.add(c, self.chance_of_state(0.0, c, False), uncounted)
            self.scores[c] += self.all_off[c] + self.log_sums.total(c)
        self.log_sums.start(self.classes.count)
        for i in range(self.row.size):
            if self.row.values[i] > self.threshold:
                self.counts.gather(self.row.slots[i])
                for c in range(self.classes.count):
                    off = self.chance_of_state(self.counts.by_class[c], c, False)
                    if off > 0:
                        self.log_sums.add(c, off, 1)
                    else:
                        self.unmet[c] -= 1
        for c in range(self.classes.count):
            self.scores[c] -= self.log_sums.total(c) if self.unmet[c] <= 0 else inf

    def chance_of(self, slot: int, c: int) -> float:
        self.prepare()
        return self.chance_of_state(self.counts.get(slot, c), c, True)

    def term_name(self, term: int) -> Any:
        return ABSENT if term == self.row.size else CountingCore.term_name(self, term)

    def add_row(self, c: int, weight: float) -> None:
        self.stale[c] = 1.0
        CountingCore.add_row(self, c, weight)

    def changed(self, slot: int, c: int, before: float, after: float) -> None:
        if self.is_tallied:
            tally = self.tallies[c]
            tally.move(before, after)

    def check_removal(self, c: int, weight: float, last: bool) -> None:
        CountingCore.check_removal(self, c, weight, last)
        total = self.classes.weights.get(c)
        too_many = remainder(total, weight) + 1e-6 * total
        required = self.tallies[c].at_least(too_many)
        for i in range(self.row.size):
            if self.row.values[i] > self.threshold:
                required -= self.counts.get(self.row.slots[i], c) >= too_many
        if required > 0:
            raise never_learned("it lacks a token that every record of its class has")
        self.stale[c] = 1.0

    def retally(self) -> None:
        counts = self.counts.state(self.vocabulary.open_slots())
        order = np.argsort(counts["owners"], kind="stable")
        starts = np.searchsorted(counts["owners"][order], np.arange(1, self.classes.count + 1))
        parts = np.split(counts["amounts"][order], starts)
        self.tallies = [Tally(parts[c]) for c in range(self.classes.count)]
        self.is_tallied = True
        np.asarray(self.stale).fill(1.0)

    def resize(self) -> None:
        CountingCore.resize(self)
        count = self.classes.count
        self.tallies += [Tally(np.zeros(0)) for _ in range(len(self.tallies), count)]
        self.all_off = grown(self.all_off, count)
        self.always_on = grown(self.always_on, count)
        self.unmet = grown(self.unmet, count)
        self.stale = grown(self.stale, count)

    def drop_class(self, c: int) -> None:
        CountingCore.drop_class(self, c)
        self.retally()

    def fade(self, factor: float) -> None:
        CountingCore.fade(self, factor)
        self.retally()

    def merge_statistics(
        self, other: CountingCore, fields: list[int], classes: list[int], factor: float
    ) -> None:
        CountingCore.merge_statistics(self, other, fields, classes, factor)
        self.retally()

    def restore_statistics(self, state: State) -> None:
        CountingCore.restore_statistics(self, state)
        self.retally()
