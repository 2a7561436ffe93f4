"""Splits a record's log odds among its fields, and a text's among its words."""

from __future__ import annotations

from typing import Any

import cython

from ..core import PRIOR
from .counted import Counted
from .evidence import Evidence
from .terms import Terms

if not cython.compiled:
    from .evidence import LATEST, TRIPLES, TRIPLES_ROOT, WORDS, WORDS_ROOT
    from .terms import GROUPS, OF_WORDS

LAST_LABEL = "(the last label)"


def shares_of(
    names: list[Any],
    evidence: Evidence,
    counted: Counted,
    terms: Terms,
    unit: float,
    chosen: int,
    rival: int,
) -> dict[Any, float]:
    """A word's share includes those of its letter triples."""
    shares: dict[Any, float] = {}
    token_weights: dict[int, float] = {}
    for term in range(evidence.count):
        f, view = evidence.owners[term] - 1, evidence.views[term]
        weight = evidence.weight_of(term) * evidence.trust
        if WORDS <= view <= TRIPLES_ROOT:
            group = GROUPS * f + OF_WORDS + view - (WORDS if view <= TRIPLES else WORDS_ROOT)
            token_weights[group] = token_weights.get(group, 0.0) + weight
        else:
            name = names[f] if f >= 0 else LAST_LABEL if view == LATEST else PRIOR
            gap = evidence.table[term, chosen] - evidence.table[term, rival]
            shares[name] = shares.get(name, 0.0) + weight * gap
    for run in range(terms.runs):
        group = terms.groups[run]
        if group in token_weights:
            counted.select(group, unit)
            start, stop = terms.firsts[run], terms.firsts[run + 1]
            while start < stop:
                end = start + 1
                while end < stop and terms.starts[end] == terms.starts[start]:
                    end += 1
                if counted.sum_tokens(start, end):
                    name = names[group // GROUPS], terms.name(run, start)
                    gap = counted.log_sums.total(chosen) - counted.log_sums.total(rival)
                    shares[name] = shares.get(name, 0.0) + token_weights[group] * gap
                start = end
    return shares
