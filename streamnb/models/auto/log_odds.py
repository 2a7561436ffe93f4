"""A record's log odds of two classes, as the views split them among its fields and words."""

from __future__ import annotations

from typing import Any

from ..core import PRIOR
from .evidence import Evidence
from .mixer import Mixer


class LogOdds:
    """`scale` is what the mixer's sum is multiplied by on its way to the score."""

    def __init__(
        self,
        names: list[Any],
        evidence: Evidence,
        mixer: Mixer,
        scale: float,
        chosen: int,
        rival: int,
    ) -> None:
        self.names = names
        self.evidence = evidence
        self.mixer, self.scale = mixer, scale
        self.chosen, self.rival = chosen, rival
        self.shares: dict[Any, float] = {}

    def weight(self, term: int) -> float:
        """What one unit of the term's entries in the table adds to a score."""
        return self.mixer.weights[term] * self.scale

    def share(self, term: int) -> float:
        gap = self.evidence.table[self.chosen, term] - self.evidence.table[self.rival, term]
        return self.weight(term) * gap

    def field_name(self, term: int) -> Any:
        f = self.evidence.fields[term]
        return self.names[f] if f >= 0 else PRIOR

    def credit(self, name: Any, share: float) -> None:
        self.shares[name] = self.shares.get(name, 0.0) + share
