"""score(c) = -Σ x[t] log P(t | not c), from the smoothed counts of all the other classes"""

from __future__ import annotations

import cython

from .counts.model import TokenModel
from .counts.smoothing import Method
from .multinomial import MultinomialCore
from .settings import Priors

if not cython.compiled:
    from ..stats.weights import remainder


class ComplementNB(TokenModel):
    """`MultinomialNB` for classes of very different sizes. By default it has no prior term.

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
    >>> model = ComplementNB()
    >>> model.learn_one({"red": 9}, "a")
    >>> model.learn_one({"blue": 1}, "b")
    >>> round(model.predict_proba_one({"red": 1})["a"], 3)
    0.732
    """

    kind = "complement"

    def __init__(
        self,
        alpha: float | None = None,
        *,
        smoothing: Method = "laplace",
        priors: Priors = "uniform",
        half_life: float | None = None,
    ) -> None:
        TokenModel.__init__(self, ComplementCore, priors, half_life, smoothing, alpha)


class ComplementCore(MultinomialCore):
    def add_evidence(self, start: int, stop: int) -> None:
        self.sum_logs(start, stop)
        for c in range(self.classes.count):
            self.scores[c] -= self.log_sums.total(c)

    def select(self, group: int) -> None:
        MultinomialCore.select(self, group)
        freed = self.discounts.pooled_total(group)
        for c in range(self.classes.count):
            self.totals[c] = remainder(self.pooled_total, self.totals[c])
            self.freed[c] = remainder(freed, self.freed[c])

    def gather(self, slot: int) -> float:
        background = MultinomialCore.gather(self, slot)
        pooled = 0.0
        for c in range(self.classes.count):
            pooled += self.counts.by_class[c]
        for c in range(self.classes.count):
            self.counts.by_class[c] = pooled - self.counts.by_class[c]
        return background
