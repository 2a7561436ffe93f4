"""P(the field is there | c) = the smoothed share of c's records that had it"""

from __future__ import annotations

import cython

from ..evidence import Evidence
from ..record import Record
from ..tuning import PRESENCE_WEIGHT
from .view import View

if not cython.compiled:
    from ..field_counts import says_something, smoothed


class PresenceView(View):
    """Speaks of the fields that some records lack."""

    name = "presence"
    channels = {name: PRESENCE_WEIGHT}

    def add_evidence(self, record: Record, evidence: Evidence, unit: float) -> None:
        first, everything = evidence.count, self.class_weights.total()
        for i in range(record.present.size):
            f = record.present.slots[i]
            pooled = self.field_counts.totals[f]
            if says_something(pooled, everything):
                term = evidence.open(f, self.channel, 0.0)
                for c in range(evidence.classes):
                    count, total = self.field_counts.counts[f, c], self.class_weights.values[c]
                    evidence.table[c, term] = smoothed(count, total, pooled, everything, unit)
        evidence.bound_likelihoods(first)
