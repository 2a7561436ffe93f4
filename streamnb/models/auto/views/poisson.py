"""log P(count | c) = count * log rate(c) - rate(c), for the fields that are given as counts

Each class's rate is its mean, drawn toward the field's.
"""

from __future__ import annotations

from typing import Any

import cython

from ..evidence import Evidence
from ..record import Record
from ..tuning import NORMAL_WEIGHT, RATE_PULL
from .moments import MomentsView

if not cython.compiled:
    from math import exp, inf, log


class PoissonView(MomentsView):
    name = "poisson"
    channels = {name: NORMAL_WEIGHT}

    @staticmethod
    def applies(settings: dict[str, Any]) -> bool:
        return "count" in (settings["fields"] or {}).values()

    def add_evidence(self, record: Record, evidence: Evidence, unit: float) -> None:
        first, moments, pull = evidence.count, self.moments, RATE_PULL * unit
        for i in range(record.counts.size):
            f = record.counts.slots[i]
            moments.pool(f)
            if moments.pooled_mean > 1e-100:
                term = evidence.open(f, self.channel, 0.0)
                highest = -inf
                for c in range(evidence.classes):
                    weight, mean = moments.weights[c, f], max(moments.means[c, f], 0.0)
                    rate = (weight * mean + pull * moments.pooled_mean) / (weight + pull)
                    evidence.table[c, term] = record.counts.values[i] * log(rate) - rate
                    highest = max(highest, evidence.table[c, term])
                for c in range(evidence.classes):
                    evidence.table[c, term] = exp((evidence.table[c, term] - highest) / 4)
        evidence.bound_roots(first)

    def learn(self, record: Record, c: int, weight: float, unit: float) -> None:
        self.moments.update(
            record.counts.slots, record.counts.values, record.counts.size, c, weight
        )

    def unlearn(self, record: Record, c: int, weight: float, unit: float) -> None:
        for i in range(record.counts.size):
            if self.moments.can_remove(record.counts.slots[i], c, record.counts.values[i], weight):
                self.moments.remove(record.counts.slots[i], c, record.counts.values[i], weight)
