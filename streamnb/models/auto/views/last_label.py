"""evidence(c) = 4 if c is the label that was learned last, else 0. Only under a half-life."""

from __future__ import annotations

from typing import Any

from ....errors import BadInput
from ....stats.arrays import State
from ..evidence import NO_FIELD, Evidence
from ..log_odds import LogOdds
from ..record import Record
from ..tuning import UNPROVEN_WEIGHT
from .view import View


class LastLabelView(View):
    name = "last label"
    channels = {name: UNPROVEN_WEIGHT}

    @staticmethod
    def applies(settings: dict[str, Any]) -> bool:
        return settings["half_life"] is not None

    def set_up(self) -> None:
        self.label = -1

    def add_evidence(self, record: Record, evidence: Evidence, unit: float) -> None:
        if evidence.count > 0 and self.label >= 0:
            term = evidence.open(NO_FIELD, self.channel, 4.0)
            for c in range(evidence.classes):
                evidence.table[c, term] = c == self.label

    def explain(self, record: Record, odds: LogOdds, start: int, stop: int, unit: float) -> None:
        if start < stop:
            odds.credit("(the last label)", odds.share(start))

    def learn(self, record: Record, c: int, weight: float, unit: float) -> None:
        self.label = c

    def drop_class(self, c: int) -> None:
        self.label = -1

    def state(self) -> State:
        return {"label": self.label}

    def restore(self, state: State) -> None:
        self.label = state["label"]
        if not -1 <= self.label < self.classes.count:
            raise BadInput("the stored last label is out of range")
