"""P(a text that was never seen | c) = the share of c's texts that were not mere repeats

A campaign of one spam makes its class common, but makes no other text likelier to be spam.
"""

from __future__ import annotations

import cython
import numpy as np

from ....stats.arrays import State, add_table, drop_column, fill, floats, grown, stored, used
from ...core import PRIOR
from ..evidence import Evidence
from ..log_odds import LogOdds
from ..record import Record
from ..tuning import NOVELTY_WEIGHT
from .view import View

if not cython.compiled:
    from math import log

    from ..terms import GROUPS, OF_TRIPLES


class NoveltyView(View):
    """`repeated[f, c]` is the weight that the class's texts lost for being repeats."""

    name = "novelty"
    channels = {name: NOVELTY_WEIGHT}

    def set_up(self) -> None:
        self.repeated = floats(1, 2)

    def reserve(self, fields: int, classes: int) -> None:
        self.repeated = grown(self.repeated, fields, classes)

    def add_evidence(self, record: Record, evidence: Evidence, unit: float) -> None:
        terms = record.terms
        for run in range(terms.runs):
            if terms.groups[run] % GROUPS == OF_TRIPLES and self.term_counts.whole(terms, run) < 0:
                f, term = terms.groups[run] // GROUPS, -1
                for c in range(evidence.classes):
                    if self.repeated[f, c] > 0 and term < 0:
                        term = evidence.open(f, self.channel, 1.0)
                for c in range(evidence.classes if term >= 0 else 0):
                    total = self.field_counts.counts[f, c]
                    novel = max(total - self.repeated[f, c], 0.0)
                    evidence.table[c, term] = log((novel + unit) / (total + unit))

    def explain(self, record: Record, odds: LogOdds, start: int, stop: int, unit: float) -> None:
        """It says the same of every new text, so it is part of the prior."""
        for term in range(start, stop):
            odds.credit(PRIOR, odds.share(term))

    def learn(self, record: Record, c: int, weight: float, unit: float) -> None:
        if self.term_counts.discount_repeats(record.terms, c, weight, 0.0):
            self.count(record, c, weight)

    def unlearn(self, record: Record, c: int, weight: float, unit: float) -> None:
        if self.term_counts.discount_repeats(record.terms, c, weight, 1.0):
            self.count(record, c, -weight)

    def count(self, record: Record, c: int, weight: float) -> None:
        for run in range(record.terms.runs):
            if record.terms.groups[run] % GROUPS == OF_TRIPLES:
                f = record.terms.groups[run] // GROUPS
                lost = weight * (1 - self.term_counts.shares[run])
                self.repeated[f, c] = max(self.repeated[f, c] + lost, 0.0)

    def forget_field(self, f: int) -> None:
        np.asarray(self.repeated)[f] = 0.0

    def drop_class(self, c: int) -> None:
        drop_column(self.repeated, c)

    def fade(self, factor: float) -> None:
        fill(self.repeated, np.asarray(self.repeated) * factor)

    def merge(
        self, other: NoveltyView, fields: list[int], classes: list[int], factor: float, unit: float
    ) -> None:
        add_table(self.repeated, other.repeated, fields, classes, factor)

    def state(self) -> State:
        counts = self.field_counts
        return {"repeated": used(self.repeated, counts.fields, counts.classes).copy()}

    def restore(self, state: State) -> None:
        shape = self.field_counts.fields, self.field_counts.classes
        fill(self.repeated, stored(state, "repeated", np.float64, shape))
