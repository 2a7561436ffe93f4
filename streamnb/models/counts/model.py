"""What the count models add to the interface of every model."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from river.base import tags

from ...stats.hashing import key_of
from ..batch import naming
from ..batch.inputs import Reads
from ..batch.steps import Rows
from ..batch.table import Table
from ..model import Model
from ..settings import Priors
from .core import CountingCore
from .smoothing import Method, smoothing_settings


class CountModel(Model):
    """A model that counts how often each outcome comes with each class.

    Attributes
    ----------
    smoothing
        "laplace", "jelinek-mercer", "dirichlet" or "absolute".
    alpha
        The strength of the smoothing.
    """

    core: CountingCore
    alpha: float
    smoothing: str

    def __init__(
        self,
        core_type: type[CountingCore],
        priors: Priors,
        half_life: float | None,
        smoothing: Method,
        alpha: float | None,
        **settings: Any,
    ) -> None:
        settings = smoothing_settings(smoothing, alpha) | settings
        Model.__init__(self, core_type, priors, half_life, **settings)
        self._has_default_alpha = alpha is None

    def clone(
        self, new_params: dict[str, Any] | None = None, include_attributes: bool = False
    ) -> Self:
        """A new model of the same kind. Unless `alpha` was given, it is its method's default.

        Parameters
        ----------
        new_params
            Settings to change.
        include_attributes
            Whether to copy what was learned too.

        Examples
        --------
        >>> from streamnb import MultinomialNB
        >>> MultinomialNB().clone({"smoothing": "dirichlet"}).alpha
        10.0
        """
        defaults = {"alpha": None} if self._has_default_alpha else {}
        return Model.clone(self, defaults | (new_params or {}), include_attributes)

    def _more_tags(self) -> set[str]:
        return {tags.POSITIVE_INPUT}


class TokenModel(CountModel):
    """A record is a dict of counts, a list of tokens, a text, or a dict that mixes them."""

    @property
    def n_terms(self) -> int:
        """The size of the vocabulary."""
        return self.core.vocabulary.count - self.core.vocabulary.closed

    def p_feature_given_class(self, f: Any, c: Any) -> float:
        """The smoothed probability of token `f` in class `c` (for ComplementNB, outside it).

        Parameters
        ----------
        f
            The token, as `streamnb.text.tokenize` spells it if it came in a text.
        c
            The class's label.

        Examples
        --------
        >>> from streamnb import MultinomialNB
        >>> model = MultinomialNB()
        >>> model.learn_many(["cash cash", "lunch"], ["spam", "ham"])
        >>> model.p_feature_given_class("cash", "spam")
        0.75
        """
        return self.core.chance(f, c)

    def _known_names(self) -> Sequence[Any]:
        vocabulary = self.core.vocabulary
        first = range(min(vocabulary.count, naming.SHOWN_NAMES + 1))
        return [vocabulary.name(slot) for slot in first]

    def _given_names(self, X: Any, rows: Rows) -> Sequence[Any]:
        """A column's name is a token only where the column holds counts."""
        names = naming.field_names(X, rows)
        if self._known_names()[0] == 0:
            return names
        # A vectoriser's frame has only its own batch's words, which may all be new.
        if not naming.has_names(X) or not isinstance(rows, Table) or rows.sparse:
            return []
        holds_text = any(
            isinstance(value, str | list | tuple | np.ndarray)
            for column in rows.objects
            for value in column or ()
        )
        return [] if holds_text else names

    def _knows_any(self, names: Sequence[Any]) -> bool:
        return any(self.core.vocabulary.find(key_of(name, 0)) >= 0 for name in names)

    @property
    def _reads(self) -> Reads:
        return "sparse"
