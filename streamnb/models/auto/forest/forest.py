"""Grows the trees, and turns the leaves that a record reaches into four corrections.

leaf shares(c) = the class's share of those leaves, less its share of all records
leaf errors(c) = Σ (label - p) / (Σ p (1 - p) + pull) over their last records: a Newton step
leaf visits(c) = log (1 + how lately the class came to them / floor), by the class's own clock
nearest(c)     = -log (the distance to the nearest of the class's last records in them)
"""

from __future__ import annotations

import cython
import numpy as np

from ....stats.arrays import State, floats, stored
from ..evidence import NO_FIELD, Evidence
from ..example import Example
from ..tuning import (
    DEPTH,
    ERROR_PULL,
    FAR,
    FIRST_WEEDING,
    NEAR,
    RECENT_FLOOR,
    RECENT_RECORDS,
    TOP_SPLITS,
    TREE_FIELDS,
    WEEDED_GAP,
)
from .latest import Latest
from .relevance import Relevance
from .splitter import Splitter
from .trees import Trees

if not cython.compiled:
    from math import log

    from .trees import COUNT, CURVATURE, ERROR, VISIT

    SHARES, ERRORS, VISITS, NEAREST, TERMS = range(5)


class Forest:
    """Its terms have the channels from `channel` on. It has learned `records` records."""

    def __init__(self, count: int, channel: int) -> None:
        self.channel = channel
        self.records = 0
        self.trees = Trees(count)
        self.relevance = Relevance()
        self.splitter = Splitter(count, self.relevance)
        self.latest = Latest()
        self.votes = floats(2, TERMS)

    def reserve(self, fields: int, classes: int) -> None:
        if classes > len(self.votes):
            self.votes = floats(2 * classes, TERMS)
        if not self.trees.reserve(classes):
            self.splitter.clear()
        self.splitter.reserve(self.trees.room)
        self.relevance.reserve(min(fields, TREE_FIELDS), classes)
        self.latest.reserve(min(fields, TREE_FIELDS), classes)

    def add_evidence(self, example: Example, corrections: Evidence) -> None:
        if self.trees.count == 0 or example.size == 0:
            return
        self.trees.walk(example.inputs)
        self.latest.aim(example, self.relevance)
        self.vote(example.evidence)
        first = corrections.count
        for k in range(TERMS):
            corrections.open(NO_FIELD, self.channel + k, 1.0)
        each = 1.0 / self.trees.count
        for c in range(corrections.classes):
            visits, distance = self.votes[c, VISITS] * each, self.votes[c, NEAREST]
            corrections.table[c, first + SHARES] = 2 * each * self.votes[c, SHARES]
            corrections.table[c, first + ERRORS] = each * self.votes[c, ERRORS]
            corrections.table[c, first + VISITS] = log(1 + visits / RECENT_FLOOR) if visits else 0.0
            nearness = log((FAR + NEAR) / (distance + NEAR)) if distance < FAR else 0.0
            corrections.table[c, first + NEAREST] = nearness

    @cython.boundscheck(False)
    def vote(self, evidence: Evidence) -> None:
        """A tree counts by the share of its questions that the record could answer."""
        trees, classes = self.trees, evidence.classes
        for c in range(classes):
            self.votes[c, SHARES] = self.votes[c, ERRORS] = self.votes[c, VISITS] = 0.0
            self.votes[c, NEAREST] = FAR
        for t in range(trees.count):
            leaf = trees.reached[t]
            total = trees.total(leaf, t)
            if total <= 0:
                continue
            say = trees.answered(t)
            each = say / total
            for c in range(classes):
                self.votes[c, SHARES] += (
                    each * trees.cells[leaf, t, c, COUNT] - say * evidence.shares[c]
                )
                curvature = ERROR_PULL + trees.cells[leaf, t, c, CURVATURE]
                self.votes[c, ERRORS] += say * trees.cells[leaf, t, c, ERROR] / curvature
                visit = cython.cast(cython.Py_ssize_t, trees.cells[leaf, t, c, VISIT])
                if visit > 0:
                    age = self.latest.age(c, visit)
                    self.votes[c, VISITS] += say * RECENT_RECORDS / (RECENT_RECORDS + age)
                    if self.latest.is_unmet(c, visit):
                        distance = self.latest.distance(c, visit)
                        self.votes[c, NEAREST] = min(self.votes[c, NEAREST], distance)

    def learn(self, example: Example, c: int, probabilities: memoryview[float]) -> None:
        """After `add_evidence`. `probabilities` are the whole model's."""
        trees, splitter = self.trees, self.splitter
        if trees.count == 0 or example.size == 0:
            return
        self.records += 1
        if self.relevance.is_due(self.records):
            self.relevance.judge(example, c)
            self.latest.measure_spreads(example, c, self.relevance)
        visit = self.latest.add(example, c)
        classes = max(example.evidence.classes, c + 1)
        trees.count_record(c, example.weight, probabilities, classes, visit)
        self.relevance.offer()
        for t in range(trees.count):
            if trees.is_growing(t) and splitter.observe(trees.reached[t], t, example, c):
                self.grow(t)
        if self.records >= FIRST_WEEDING and self.records & (self.records - 1) == 0:
            self.weed()

    def weed(self) -> None:
        """Each time the records double, restart trees whose first splits now look like noise.

        Those were made when no field had proved itself. Half the trees always stay.
        """
        proofs, expected = self.relevance.proofs()
        tops = [self.trees.first_fields(t, TOP_SPLITS) for t in range(self.trees.count)]
        ranked = sorted(
            [(sum(proofs[top].tolist()) / len(top), t) for t, top in enumerate(tops) if len(top)]
        )
        for proof, t in ranked[: self.trees.count // 2]:
            if proof < expected - WEEDED_GAP:
                self.restart(t)

    def restart(self, t: int) -> None:
        self.trees.restart(t)
        self.splitter.clear_tree(t)

    def grow(self, t: int) -> None:
        """A full tree still counts. The oldest starts again when all others are half grown."""
        trees, splitter = self.trees, self.splitter
        if trees.depths[t] < DEPTH:
            trees.split(t, splitter.split, splitter.pivot, splitter.inside)
            splitter.reserve(trees.room)
        trees.splits[t] += 1
        if not trees.is_growing(t):
            splitter.clear_tree(t)
        if trees.is_renewal_due():
            self.restart(trees.next_oldest())

    def unlearn(self, example: Example, c: int) -> None:
        """After `add_evidence`. The splits that the record caused stay."""
        if self.trees.count > 0 and example.size > 0:
            self.trees.uncount_record(c, example.weight)
            self.latest.erase(example, c)

    def forget_field(self, f: int) -> None:
        if f < TREE_FIELDS:
            self.relevance.forget_field(f)
            self.latest.forget_field(f)

    def drop_class(self, c: int) -> None:
        self.trees.drop_class(c)
        self.latest.drop_class(c)
        self.splitter.clear()

    def adopt(self, other: Forest, fields: list[int], classes: list[int]) -> None:
        """Become a copy of another model's forest. The lists give its indices here."""
        places = np.full(TREE_FIELDS, -1)
        places[: len(fields)] = fields[:TREE_FIELDS]
        places[places >= TREE_FIELDS] = -1
        self.records = other.records
        self.trees.adopt(other.trees, places, classes)
        self.relevance.adopt(other.relevance, places)
        self.latest.adopt(other.latest, places, classes)
        self.splitter.clear()
        self.splitter.reserve(self.trees.room)

    def state(self) -> State:
        return {
            "records": np.array([self.records], np.int64),
            "trees": self.trees.state(),
            "candidates": self.splitter.state(),
            "relevance": self.relevance.state(),
            "latest": self.latest.state(),
        }

    def restore(self, state: State) -> None:
        self.records = stored(state, "records", np.int64, (1,), 0, 2**62).item()
        self.trees.restore(state["trees"])
        self.relevance.restore(state["relevance"])
        self.splitter.reserve(self.trees.room)
        self.splitter.restore(state["candidates"], self.trees.classes)
        self.latest.restore(state["latest"])
