"""What the count models add to the interface of every model."""

from __future__ import annotations

from typing import Any

from river.base import tags

from .counting import CountingCore
from .frames import Reads
from .model import Model


class CountModel(Model):
    core: CountingCore
    alpha: float
    smoothing: str

    def _more_tags(self) -> set[str]:
        return {tags.POSITIVE_INPUT}


class TokenModel(CountModel):
    """A record is a dict of counts, a list of tokens, a text, or a dict that mixes them."""

    @property
    def n_terms(self) -> int:
        """The size of the vocabulary."""
        return self.core.vocabulary.count - self.core.vocabulary.closed

    def p_feature_given_class(self, f: Any, c: Any) -> float:
        """The smoothed probability of token `f` in class `c` (for ComplementNB, outside it)."""
        return self.core.chance(f, c)

    @property
    def _reads(self) -> Reads:
        return "sparse"
