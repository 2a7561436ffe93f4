"""P(number | c) = the smoothed share of c's records with the field that fell in the number's bin

That evidence is bounded. A bin that a rare class has nearly to itself, a tail, also gives its whole
log (P(c | bin) / P(c)), so that a value which has always meant fraud may decide alone.
"""

from __future__ import annotations

import cython
import numpy as np

from ....stats.arrays import State, grown, integers
from ....stats.histogram import Histogram
from ..description import Description
from ..evidence import Evidence
from ..record import Record
from ..tuning import HISTOGRAM_BINS, HISTOGRAM_WEIGHT, TAIL_LIFT, TAIL_RECORDS, TAIL_WEIGHT
from .view import View

if not cython.compiled:
    from math import log

    from ....stats.hashing import is_whole
    from ....stats.histogram import HIGH, LOW, POOLED
    from ..field_counts import says_something
    from ..parsed import BY_VALUE


class HistogramView(View):
    name = "histogram"
    channels = {name: HISTOGRAM_WEIGHT, "tail": TAIL_WEIGHT}

    def set_up(self) -> None:
        self.histogram = Histogram(HISTOGRAM_BINS)
        self.nearest = integers(1)

    def reserve(self, fields: int, classes: int) -> None:
        self.histogram.reserve(fields, classes)
        self.nearest = grown(self.nearest, fields)

    def look_up(self, record: Record) -> None:
        """A whole number that has no bin to itself may be a code, so it is also a category."""
        numbers, histogram = record.numbers, self.histogram
        histogram.locate(numbers.slots, numbers.values, numbers.size)
        # In a contest of two generations, the first one's histogram decides.
        undecided, record.has_codes = 0 if record.has_codes else numbers.size, True
        for i in range(undecided):
            f = numbers.slots[i]
            value = numbers.values[i]
            if histogram.sizes[f] == histogram.most and is_whole(value):
                b = histogram.found[f]
                if not histogram.bins[f, b, LOW] == value == histogram.bins[f, b, HIGH]:
                    record.terms.add_whole_number(f, value)

    def add_evidence(self, record: Record, evidence: Evidence, unit: float) -> None:
        first, histogram = evidence.count, self.histogram
        for i in range(record.numbers.size):
            f = record.numbers.slots[i]
            if histogram.sizes[f] == 0:
                continue
            b = histogram.nearest(f, record.numbers.values[i])
            self.nearest[f] = b
            pooled = histogram.bins[f, b, POOLED]
            if says_something(pooled, self.field_counts.totals[f]):
                term = evidence.open(f, self.channel, 0.0)
                for c in range(evidence.classes):
                    self.field_counts.of_value[c] = histogram.counts[f, b, c]
                self.field_counts.smooth(evidence, term, pooled, unit)
        stop = evidence.count
        evidence.bound_likelihoods(first)
        for term in range(first, stop):
            self.add_tail(evidence.fields[term], evidence, unit)

    @cython.boundscheck(False)
    def add_tail(self, f: int, evidence: Evidence, unit: float) -> None:
        b = self.nearest[f]
        pooled, everything = self.histogram.bins[f, b, POOLED], self.field_counts.totals[f]
        is_tail, least = False, max(0.5 * pooled, TAIL_RECORDS * unit)
        for c in range(evidence.classes):
            count, total = self.histogram.counts[f, b, c], self.field_counts.counts[f, c]
            is_tail |= (count >= least) & (count * everything >= TAIL_LIFT * total * pooled)
        if is_tail:
            term = evidence.open(f, self.channel + 1, 1.0)
            for c in range(evidence.classes):
                share = max(self.field_counts.counts[f, c] / everything, 1e-12)
                lifted = self.histogram.counts[f, b, c] / share
                evidence.table[c, term] = log((lifted + unit) / (pooled + unit))

    def learn(self, record: Record, c: int, weight: float, unit: float) -> None:
        for i in range(record.numbers.size):
            f = record.numbers.slots[i]
            if record.kinds[f] == BY_VALUE:
                self.histogram.update(f, c, record.numbers.values[i], weight, unit)

    def unlearn(self, record: Record, c: int, weight: float, unit: float) -> None:
        for i in range(record.numbers.size):
            self.histogram.remove(record.numbers.slots[i], c, record.numbers.values[i], weight)

    def forget_field(self, f: int) -> None:
        self.histogram.clear(f)

    def drop_class(self, c: int) -> None:
        self.histogram.drop_class(c)

    def fade(self, factor: float) -> None:
        self.histogram.fade(factor)

    def merge(
        self,
        other: HistogramView,
        fields: list[int],
        classes: list[int],
        factor: float,
        unit: float,
    ) -> None:
        self.histogram.merge(other.histogram, fields, classes, factor)

    def state(self) -> State:
        return self.histogram.state()

    def restore(self, state: State) -> None:
        self.histogram.restore(state)

    def describe(self, description: Description) -> None:
        state, names = self.state(), description.names
        counts, fields = state["counts"], np.repeat(np.arange(len(names)), state["sizes"])
        totals = np.zeros((len(names), counts.shape[1]))
        np.add.at(totals, fields, counts)
        cells = {
            "sizes": np.count_nonzero(counts, axis=1),
            "groups": fields,
            "owners": np.nonzero(counts)[1],
            "amounts": counts[counts > 0],
            "totals": totals,
        }

        def shown(b: int) -> str:
            name, (low, high, _) = names[fields[b]], state["bins"][b]
            return f"{name} = {low:g}" if low == high else f"{name} from {low:g} to {high:g}"

        description.add_values(cells, shown)
