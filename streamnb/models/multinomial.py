"""log P(x | c) = Σ x[t] log P(t | c), where P(t | c) is t's smoothed share of c's counts"""

from __future__ import annotations

from typing import Any

from ..stats.arrays import floats, grown
from ..stats.log_sums import LogSums
from .counts.core import CountingCore
from .counts.model import TokenModel
from .counts.smoothing import Method
from .settings import Priors


class MultinomialNB(TokenModel):
    """Naive Bayes for how often each token occurs. It takes counts, lists of tokens or raw text.

    Parameters
    ----------
    alpha
        The strength of smoothing. Each method has a default of its own.
    smoothing
        "laplace", "jelinek-mercer", "dirichlet" or "absolute".
    priors
        "learned", "uniform", or a dict of each class's probability.
    half_life
        A record counts half after this many more are learned.

    Examples
    --------
    >>> model = MultinomialNB()
    >>> model.learn_one("Win cash now!", "spam")
    >>> model.learn_one({"lunch": 2, "now": 1}, "ham")
    >>> model.predict_one("CASH!")
    'spam'
    """

    kind = "multinomial"

    def __init__(
        self,
        alpha: float | None = None,
        *,
        smoothing: Method = "laplace",
        priors: Priors = "learned",
        half_life: float | None = None,
    ) -> None:
        TokenModel.__init__(self, MultinomialCore, priors, half_life, smoothing, alpha)


class MultinomialCore(CountingCore):
    """`totals`, `freed` and `pooled_total` describe one group: the one that was last selected."""

    def __init__(self, settings: dict[str, Any]) -> None:
        self.totals = floats(2)
        self.freed = floats(2)
        self.group = -1
        self.pooled_total = self.outcomes = 0.0
        self.log_sums = LogSums()
        CountingCore.__init__(self, settings, False, True)

    def prepare(self) -> int:
        self.smoothing.pseudocount = self.smoothing.alpha * self.unit
        self.group = -1
        return self.row.size

    def add_evidence(self, start: int, stop: int) -> None:
        self.sum_logs(start, stop)
        for c in range(self.classes.count):
            self.scores[c] += self.log_sums.total(c)

    def sum_logs(self, start: int, stop: int) -> None:
        self.log_sums.start(self.classes.count)
        for i in range(start, stop):
            times = self.row.values[i]
            if times == 0:
                continue
            background = self.gather(self.row.slots[i])
            # A token that was only ever named with a count of 0 would rule out every class.
            if background > 0 or (self.smoothing.alpha > 0 and not self.smoothing.uses_background):
                for c in range(self.classes.count):
                    self.log_sums.terms[c] = self.estimate(c, background)
                self.log_sums.add_terms(self.classes.count, times)

    def select(self, group: int) -> None:
        self.group = group
        self.outcomes = self.counts.kinds[group]
        self.pooled_total = self.counts.pooled_total(group)
        for c in range(self.classes.count):
            self.totals[c] = self.counts.totals[group, c]
            self.freed[c] = self.discounts.totals[group, c]

    def gather(self, slot: int) -> float:
        """Get ready to `estimate` a slot. Returns its share over all classes."""
        group = self.counts.group_of(slot)
        if group != self.group:
            self.select(group)
        pooled = self.counts.gather(slot)
        if self.keeps_discounts:
            self.discounts.gather(slot)
            for c in range(self.classes.count):
                kept = self.counts.by_class[c] - self.discounts.by_class[c]
                self.counts.by_class[c] = max(kept, 0.0)
        return pooled / self.pooled_total if self.pooled_total > 0 else 0.0

    def estimate(self, c: int, background: float) -> float:
        return self.smoothing.estimate(
            self.counts.by_class[c], self.totals[c], self.outcomes, background, self.freed[c]
        )

    def chance_of(self, slot: int, c: int) -> float:
        self.prepare()
        return self.estimate(c, self.gather(slot))

    def resize(self) -> None:
        CountingCore.resize(self)
        self.totals = grown(self.totals, self.classes.count)
        self.freed = grown(self.freed, self.classes.count)
