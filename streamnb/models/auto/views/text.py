"""log P(text | c) = Σ log(the token's share of c + a floor), over its words, pairs or triples

The floor is the same for all classes, so a small class gains nothing from words it has never seen.
Each kind of token gives that sum, and the sum over the root of the number of known tokens.
"""

from __future__ import annotations

import cython

from ....stats.arrays import floats, grown
from ....stats.log_sums import LogSums
from ..description import Description
from ..evidence import Evidence
from ..log_odds import LogOdds
from ..record import Record
from ..tuning import DAMPED_TEXT_WEIGHT, TEXT_WEIGHT, TOKEN_FLOOR
from .view import View

if not cython.compiled:
    from math import sqrt

    from ..terms import GROUPS, OF_CATEGORIES, OF_TRIPLES, OF_WORDS

KINDS = 3


class TextView(View):
    """Its counts are among the `term_counts`. Tags count as words."""

    name = "text"
    channels = {
        "words": TEXT_WEIGHT,
        "pairs": TEXT_WEIGHT,
        "triples": TEXT_WEIGHT,
        "words, damped": DAMPED_TEXT_WEIGHT,
        "pairs, damped": DAMPED_TEXT_WEIGHT,
        "triples, damped": DAMPED_TEXT_WEIGHT,
    }

    def set_up(self) -> None:
        self.gains = floats(2)
        self.log_sums = LogSums()

    def reserve(self, fields: int, classes: int) -> None:
        self.gains = grown(self.gains, classes)

    def add_evidence(self, record: Record, evidence: Evidence, unit: float) -> None:
        terms = record.terms
        for run in range(terms.runs):
            group = terms.groups[run]
            if group % GROUPS == OF_CATEGORIES:
                continue
            self.select(group, unit)
            known = self.sum_tokens(terms.firsts[run], terms.firsts[run + 1])
            if known > 0:
                channel = self.channel + group % GROUPS - OF_WORDS
                whole = evidence.open(group // GROUPS, channel, 1.0)
                damped = evidence.open(group // GROUPS, channel + KINDS, 1 / sqrt(known))
                for c in range(evidence.classes):
                    total = self.log_sums.total(c)
                    evidence.table[c, whole] = total
                    evidence.table[c, damped] = total

    def select(self, group: int, unit: float) -> None:
        """Set `gains` to what one count is in each class, measured in floors."""
        counts = self.term_counts.counts
        mean_total = counts.pooled_total(group) / max(counts.classes, 1)
        for c in range(counts.classes):
            total = counts.totals[group, c]
            self.gains[c] = mean_total / (TOKEN_FLOOR * unit * total) if total > 0 else 0.0

    def sum_tokens(self, start: int, stop: int) -> int:
        """Fill `log_sums` with log likelihoods above the floor. Returns the number known."""
        counts, found = self.term_counts.counts, self.term_counts.found
        self.log_sums.start(counts.classes)
        start, stop = found.before[start], found.before[stop]
        return self.log_sums.add_counts(counts, found.known, start, stop, self.gains)

    def explain(self, record: Record, odds: LogOdds, start: int, stop: int, unit: float) -> None:
        """By word. A word's share includes those of its letter triples."""
        weights = {}
        for term in range(start, stop, 2):
            kind = odds.evidence.channels[term] - self.channel + OF_WORDS
            group = GROUPS * odds.evidence.fields[term] + kind
            weights[group] = odds.weight(term) + odds.weight(term + 1)
        terms = record.terms
        for run in range(terms.runs):
            group = terms.groups[run]
            if group in weights:
                self.select(group, unit)
                start, stop = terms.firsts[run], terms.firsts[run + 1]
                while start < stop:
                    end = start + 1
                    while end < stop and terms.starts[end] == terms.starts[start]:
                        end += 1
                    if self.sum_tokens(start, end):
                        gap = self.log_sums.total(odds.chosen) - self.log_sums.total(odds.rival)
                        name = odds.names[group // GROUPS], terms.name(run, start)
                        odds.credit(name, weights[group] * gap)
                    start = end

    def describe(self, description: Description) -> None:
        table, held = self.term_counts.table, self.term_counts.held()
        description.add_kind("text", held[:, OF_TRIPLES])
        description.add_kind("tags", held[:, OF_WORDS] & ~held[:, OF_TRIPLES])
        slots, fields = self.term_counts.live_slots(OF_WORDS)
        description.add_values(
            table.counts.state(slots),
            lambda i: f"{description.names[fields[i]]}: {table.name(slots[i])}",
        )
