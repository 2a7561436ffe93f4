"""Why a model prefers one class to another."""

from __future__ import annotations

import math
from typing import Any

import cython
import msgspec

from ..errors import BadInput, show
from .core import PRIOR, Core
from .stepwise import Stepwise


class Explanation(msgspec.Struct, frozen=True):
    """`log_odds` is log(P(label) / P(versus)), and equals `prior` plus the `shares`.

    `shares` maps each field or token to its part, largest first. A positive one favours `label`.
    """

    label: Any
    versus: Any
    log_odds: float
    prior: float
    shares: dict[Any, float]

    def to_dict(self) -> dict[str, Any]:
        """Plain data, ready for JSON: terms are text, and an infinite share is None."""
        return {
            "label": in_json(self.label),
            "versus": in_json(self.versus),
            "log_odds": finite(self.log_odds),
            "prior": finite(self.prior),
            "shares": {term: finite(share) for term, share in by_text(self.shares).items()},
        }

    # These two make `dict(explanation)` work, which is how FastAPI encodes what it does not know.
    def keys(self) -> tuple[str, ...]:
        return self.__struct_fields__

    def __getitem__(self, name: str) -> Any:
        return self.to_dict()[name]

    def _repr_html_(self) -> str:
        from .display import explanation_html

        return explanation_html(self.label, self.versus, self.prior, by_text(self.shares))


def printable(term: Any) -> str:
    """A word of a text is named (field, word)."""
    text = ": ".join([str(part) for part in term]) if type(term) is tuple else str(term)
    return text.encode("utf-8", "backslashreplace").decode()


def by_text(shares: dict[Any, float]) -> dict[str, float]:
    named: dict[str, float] = {}
    for term, share in shares.items():
        named[printable(term)] = named.get(printable(term), 0.0) + share
    return named


def finite(number: Any) -> Any:
    return number if math.isfinite(number) else None


def in_json(label: Any) -> Any:
    return label if label is None or isinstance(label, (str, int, float)) else str(label)


def explain(steps: Stepwise, label: Any, versus: Any) -> Explanation:
    """Of the record that was just read."""
    core = cython.cast(Core, steps)
    chosen = core.rank()
    if label is not None:
        chosen = known(core, label)
    labels = core.classes.labels
    if core.classes.count < 2:
        return Explanation(labels[0] if labels else None, None, 0.0, 0.0, {})
    if versus is None:
        core.scores[chosen] = -math.inf
        rival = core.top()
        if rival == chosen:  # Every other class is impossible too.
            rival = (chosen + 1) % core.classes.count
    else:
        rival = known(core, versus)

    shares = core.shares(chosen, rival)
    prior = core.classes.log_prior[chosen] - core.classes.log_prior[rival]
    prior += shares.pop(PRIOR, 0.0)
    label, versus = labels[chosen], labels[rival]

    if math.isnan(sum(shares.values())):  # Both are impossible, so only their priors differ.
        shares = {}
    shares = dict(sorted(shares.items(), key=by_size))
    return Explanation(label, versus, prior + sum(shares.values()), prior, shares)


def by_size(entry: tuple[Any, float]) -> float:
    return -abs(entry[1])


def known(core: Core, label: Any) -> int:
    c = core.classes.find(label)
    if c < 0:
        raise BadInput(
            f"the model has no class {show(label)}: choose from {show(core.classes.labels)}"
        )
    return c
