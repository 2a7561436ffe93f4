"""P(value | c) = its smoothed share of c's records that had the field

So where a field holds both numbers and words, which of them it is counts too.
"""

from __future__ import annotations

import cython
import numpy as np

from ..description import Description
from ..evidence import Evidence
from ..record import Record
from ..tuning import CATEGORY_WEIGHT
from .view import View

if not cython.compiled:
    from ..field_counts import says_something
    from ..terms import GROUPS, OF_CATEGORIES, OF_TRIPLES

# A field of text with more values than this is prose, whose whole messages are not worth showing.
FEW_VALUES = 100


class CategoryView(View):
    """Its counts are among the `term_counts`, so that values and words share one budget."""

    name = "category"
    channels = {name: CATEGORY_WEIGHT}

    def add_evidence(self, record: Record, evidence: Evidence, unit: float) -> None:
        first, terms, counts = evidence.count, record.terms, self.term_counts.counts
        for run in range(terms.runs):
            if terms.groups[run] % GROUPS != OF_CATEGORIES:
                continue
            f = terms.groups[run] // GROUPS
            slot = self.term_counts.found.slots[terms.firsts[run]]
            pooled = counts.gather(slot) if slot >= 0 else 0.0
            if says_something(pooled, self.field_counts.totals[f]):
                term = evidence.open(f, self.channel, 0.0)
                for c in range(evidence.classes):
                    self.field_counts.of_value[c] = counts.by_class[c]
                self.field_counts.smooth(evidence, term, pooled, unit)
        evidence.bound_likelihoods(first)

    def describe(self, description: Description) -> None:
        table, held = self.term_counts.table, self.term_counts.held()
        slots, fields = self.term_counts.live_slots(OF_CATEGORIES)
        named = table.are_named(slots)  # A long text is counted as a whole too, but not kept.
        slots, fields = slots[named], fields[named]
        description.add_kind("category", held[:, OF_CATEGORIES] & np.isin(range(len(held)), fields))
        is_prose = held[:, OF_TRIPLES] & (np.bincount(fields, minlength=len(held)) > FEW_VALUES)
        slots, fields = slots[~is_prose[fields]], fields[~is_prose[fields]]
        description.add_values(
            table.counts.state(slots),
            lambda i: f"{description.names[fields[i]]} = {table.name(slots[i])}",
        )
