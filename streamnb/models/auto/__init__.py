"""score(c) = log P(c) + Σ weight[view] * evidence[view, c], over several views of each field

A second mix then corrects that naive sum, by small trees and by a weight for each token.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from ...errors import BadInput, show
from ...stats.keys import plain
from ..batch import naming
from ..batch.steps import Rows
from ..model import Model
from ..settings import Priors, number
from .tuning import TREES

MAX_TREES = 100


class NaiveBayes(Model):
    """Naive Bayes for raw records, with probabilities that can be acted on.

    It takes numbers, booleans, categories, text, lists of tags and nested objects as they come.

    Parameters
    ----------
    fields
        A field's kind, where you know better: category, entity, text, count, gaussian or
        ignored.
    priors
        "learned", "uniform", or a dict of each class's probability.
    half_life
        A record counts half after this many more are learned.
    max_tokens
        The most words and category values that are kept.
    max_entities
        The most customers, terminals and the like whose history is kept.
    trees
        How many small trees correct the naive sum. With 0, each field is judged alone.

    Examples
    --------
    >>> model = NaiveBayes()
    >>> model.learn_one({"amount": 980.5, "shop": {"land": "XX"}, "note": "gift cards"}, "fraud")
    >>> model.learn_one({"amount": 12.3, "shop": {"land": "FR"}, "note": "some bread"}, "fine")
    >>> model.predict_one({"amount": 700, "note": "more GIFT CARDS"})
    'fraud'
    """

    kind = "auto"
    fields: dict[Any, str] | None
    max_tokens: int
    max_entities: int
    trees: int

    def __init__(
        self,
        *,
        fields: Mapping[Any, str] | None = None,
        priors: Priors = "learned",
        half_life: float | None = None,
        max_tokens: int = 1_000_000,
        max_entities: int = 1_000_000,
        trees: int = TREES,
    ) -> None:
        from .core import AutoCore  # Its many modules would slow the start of any other model.

        max_tokens = int(number("max_tokens", max_tokens, 100, 1e8))
        if number("trees", trees, 0, MAX_TREES) % 1:
            raise BadInput(f"trees is {show(trees)}: give a whole number")
        max_entities = int(number("max_entities", max_entities, 100, 1e8))
        kinds = checked_kinds(fields)
        Model.__init__(
            self,
            AutoCore,
            priors,
            half_life,
            fields=kinds,
            max_tokens=max_tokens,
            max_entities=max_entities,
            trees=int(trees),
        )

    def _given_names(self, X: Any, rows: Rows) -> Sequence[Any]:
        naming.check_texts(rows, self._known_names())
        return naming.field_names(X, rows)


def checked_kinds(fields: Mapping[Any, str] | None) -> dict[Any, str] | None:
    from .parsed import KINDS

    if fields is not None and not isinstance(fields, Mapping):
        raise BadInput(f"fields is {show(fields)}: give a dict of field names and their kinds")
    for name, kind in (fields or {}).items():
        if not isinstance(kind, str) or kind.lower() not in KINDS:
            raise BadInput(
                f"field {show(name)} is given the kind {show(kind)}: choose from {', '.join(KINDS)}"
            )
    return {plain(name): kind.lower() for name, kind in fields.items()} if fields else None
