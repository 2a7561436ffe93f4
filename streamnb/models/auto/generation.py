"""All that one run of learning has produced: the views' statistics, and the stack above them."""

from __future__ import annotations

from typing import Any

import cython
import numpy as np

from ...errors import BadInput, show
from ...stats.arrays import State, fill, floats, integers, stored, used
from ...stats.weights import Weights
from ..core import PRIOR, never_learned
from .example import Example
from .field_counts import FieldCounts
from .interleaver import Interleaver
from .log_odds import LogOdds
from .part import Part
from .record import Record
from .stack import Stack
from .term_counts import TermCounts
from .tuning import (
    DERIVED_CHANCE,
    DERIVED_WEIGHT,
    SORTED_RECORDS,
    UNSEEN_CLASS,
    WEIGHT_MEMORY,
    Weighting,
)
from .views import VIEWS
from .views.view import View

if not cython.compiled:
    from math import log

    from ...stats.weights import remainder
    from .example import short_hash
    from .terms import GROUPS, OF_CATEGORIES


class Generation:
    """After `score`, `example` is the record's, and the terms of view `v` end at `ends[v + 1]`.

    `log_weights` holds the logarithm of each of `logged`, the class weights as last seen.
    """

    def __init__(self, settings: dict[str, Any]) -> None:
        self.class_weights = Weights()
        self.field_counts = FieldCounts()
        self.term_counts = TermCounts(settings["max_tokens"], self.field_counts)
        self.views: list[View] = []
        channels: dict[str, Weighting] = {}
        for kind in VIEWS:
            view = kind(len(channels), self.class_weights, self.field_counts, self.term_counts)
            self.views.append(view)
            channels.update(kind.channels)
        # Terms are looked up last, since a view may add some.
        self.parts: list[Part] = [self.field_counts, *self.views, self.term_counts]
        self.ends = integers(len(self.views) + 1)
        self.example, self.waiting = Example(), Example()
        self.stack = Stack(channels, settings["trees"])
        self.interleaver = Interleaver()
        self.logged = self.log_weights = floats(1)
        self.mean_weight = 1.0
        self.excess_loss = 0.0

    def reserve(self, fields: int, classes: int) -> None:
        if classes > self.class_weights.size:
            self.class_weights.update(classes - 1, 0.0)
        if classes >= len(self.logged):
            self.logged, self.log_weights = floats(2 * classes + 1), floats(2 * classes + 1)
        self.example.evidence.reserve(classes)
        self.stack.reserve(fields, classes)
        self.interleaver.reserve(classes)
        for part in self.parts:
            part.reserve(fields, classes)

    def look_up(self, record: Record) -> None:
        for part in self.parts:
            cython.cast(Part, part).look_up(record)

    def score(self, record: Record, unit: float) -> None:
        evidence = self.example.evidence
        evidence.count = 0
        records = self.share_out(self.example, unit)
        for v in range(len(self.views)):
            cython.cast(View, self.views[v]).add_evidence(record, evidence, unit)
            self.ends[v + 1] = evidence.count
        evidence.damp(record.is_derived)
        self.example.read(record, self.term_counts, 1.01 * self.mean_weight * unit)
        if self.stack.forest.trees.count > 0:  # With none, no two fields are judged together.
            self.example.pair_up()
        self.stack.score(self.example, records)

    def share_out(self, example: Example, unit: float) -> float:
        """Give the example each class's share. Returns how many records those rest on."""
        evidence, total = example.evidence, 0.0
        for c in range(evidence.classes):
            weight = self.class_weights.values[c] or UNSEEN_CLASS * self.mean_weight * unit
            if weight != self.logged[c]:
                self.logged[c], self.log_weights[c] = weight, log(weight)
            total += weight
        log_total = log(total) if total > 0 else 0.0
        for c in range(evidence.classes):
            evidence.log_shares[c] = self.log_weights[c] - log_total
            evidence.shares[c] = self.logged[c] / total
        return max(total / unit, self.field_counts.records)

    def train(self, record: Record, c: int, w: float, unit: float) -> bool:
        """Train on the record just scored, or let it wait. Then train on one that has waited.

        True if it was a fair test of the model, which then lost `excess_loss` more than a guess.
        """
        example, interleaver = self.example, self.interleaver
        interleaver.arrive(c)
        self.mean_weight += (w - self.mean_weight) / min(interleaver.clock, WEIGHT_MEMORY)
        self.mean_weight = max(self.mean_weight, w / WEIGHT_MEMORY)
        example.weight = max(w / self.mean_weight, 1 / WEIGHT_MEMORY)
        if c == example.evidence.classes > 0:
            self.stack.open_class(example, self.field_counts.fields)
        if c == example.evidence.classes:
            return False
        is_test = False
        if interleaver.has_credit(c):
            is_test = interleaver.is_mixed(c)
            self.excess_loss = self.stack.loss(c) - entropy(example)
            self.step(example, c)
        elif interleaver.has_room(c, example):
            interleaver.hold(c, record.fingerprint(), example)
        due = interleaver.release(self.waiting)
        if due >= 0:
            self.stack.score(self.waiting, self.share_out(self.waiting, unit))
            self.step(self.waiting, due)
        return is_test

    def step(self, example: Example, c: int) -> None:
        self.interleaver.spend(c)
        self.stack.train(example, c, self.interleaver.is_mixed(c))

    def untrain(self, record: Record, c: int, w: float) -> None:
        """The record is out of the counts, and has been scored again."""
        if not self.interleaver.withdraw(c, record.fingerprint()):
            self.example.weight = min(w / self.mean_weight, WEIGHT_MEMORY)
            self.stack.untrain(self.example, c, self.interleaver.is_mixed(c))

    def learn(self, record: Record, c: int, weight: float, unit: float) -> None:
        for part in self.parts:
            cython.cast(Part, part).learn(record, c, weight, unit)
        self.class_weights.values[c] += weight

    def unlearn(self, record: Record, c: int, weight: float, unit: float) -> None:
        for part in self.parts:
            cython.cast(Part, part).unlearn(record, c, weight, unit)
        self.class_weights.values[c] = max(remainder(self.class_weights.values[c], weight), 0.0)

    def check_learned(self, record: Record, c: int, weight: float) -> None:
        for i in range(record.present.size):
            f = record.present.slots[i]
            if remainder(self.field_counts.counts[f, c], weight) < 0:
                raise never_learned(f"its class never had field {show(record.fields.names[f])}")
        if self.term_counts.table.dropped == 0:
            self.term_counts.check_learned(record, c, weight)

    def has_counted(self, records_ago: int) -> bool:
        return self.field_counts.records >= records_ago

    def may_hold(self, record: Record, c: int, weight: float) -> bool:
        """False if the counts show that the record came before this generation began."""
        try:
            self.check_learned(record, c, weight)
        except BadInput:
            return False
        return remainder(self.class_weights.values[c], weight) >= 0

    def shares(
        self, record: Record, names: list[Any], chosen: int, rival: int, unit: float
    ) -> dict[Any, float]:
        """The parts of the record's log odds, by field and by word."""
        stack, example = self.stack, self.example
        odds = LogOdds(names, example.evidence, stack.views_mixer, stack.scale(), chosen, rival)
        for v in range(len(self.views)):
            view = cython.cast(View, self.views[v])
            view.explain(record, odds, self.ends[v], self.ends[v + 1], unit)
        terms = record.terms
        for run in range(terms.runs if stack.token_term >= 0 else 0):
            f, kind = divmod(terms.groups[run], GROUPS)
            for t in range(terms.firsts[run], terms.firsts[run + 1]):
                if kind != OF_CATEGORIES and self.term_counts.found.slots[t] >= 0:
                    share = stack.token_share(short_hash(terms.keys[t]), chosen, rival)
                    if share != 0:
                        odds.credit((names[f], terms.name(run, t)), share)
        for i in range(example.pairs.count if stack.pair_term >= 0 else 0):
            share = stack.pair_share(example.pairs.values[i], chosen, rival)
            odds.credit(names[example.paired[i, 0]], share / 2)
            odds.credit(names[example.paired[i, 1]], share / 2)
        for f, share in stack.tree_shares(example, chosen, rival).items():
            odds.credit(names[f], share)
        odds.credit(PRIOR, stack.prior_share(chosen, rival))
        return odds.shares

    def open_field(self, f: int, is_derived: bool) -> None:
        """What the model derives by itself is often of no use, so it must earn its weight.

        Far into a file sorted by class, it would only say that the later classes have it.
        """
        self.field_counts.open(f)
        if is_derived:
            is_sorted = self.interleaver.returned == 0 and self.interleaver.clock > SORTED_RECORDS
            self.stack.views_mixer.scale_down(f, 0.0 if is_sorted else DERIVED_WEIGHT)
            self.stack.forest.relevance.discount(f, DERIVED_CHANCE)

    def forget_field(self, f: int) -> None:
        for part in self.parts:
            part.forget_field(f)
        self.stack.forget_field(f)

    def drop_class(self, c: int) -> None:
        self.class_weights.drop(c)
        self.stack.drop_class(c)
        self.interleaver.drop_class(c)
        for part in self.parts:
            part.drop_class(c)

    def fade(self, factor: float) -> None:
        self.class_weights.fade(factor)
        for part in self.parts:
            part.fade(factor)

    def merge(
        self, other: Generation, fields: list[int], classes: list[int], factor: float, unit: float
    ) -> None:
        """Weights are averaged by the records behind them."""
        records = other.field_counts.records
        share = records / max(self.field_counts.records + records, 1.0)
        self.stack.merge(other.stack, fields, classes, share)
        self.mean_weight = (1 - share) * self.mean_weight + share * other.mean_weight
        for theirs, f in enumerate(fields):
            weight = other.field_counts.pooled(theirs) * factor
            if f >= 0 and weight > 0:
                share = weight / (weight + self.field_counts.pooled(f))
                self.stack.views_mixer.merge(other.stack.views_mixer, theirs, f, share)
        self.class_weights.merge(other.class_weights, classes, factor)
        for part, their_part in zip(self.parts, other.parts, strict=True):
            part.merge(their_part, fields, classes, factor, unit)

    def state(self) -> State:
        return {
            "classes": used(self.class_weights.values, self.class_weights.size).copy(),
            "parts": {part.name: state for part in self.parts if (state := part.state())},
            "weights": self.stack.views_mixer.state(),
            "corrections": self.stack.state(),
            "interleaver": self.interleaver.state(),
            "mean weight": np.array([self.mean_weight]),
        }

    def restore(self, state: State) -> None:
        """What the state lacks is newer than it, and starts empty."""
        weights = stored(state, "classes", np.float64, (self.class_weights.size,))
        fill(self.class_weights.values, weights)
        parts = {part.name: part for part in self.parts}
        for name, part_state in state["parts"].items():
            if name not in parts:
                raise BadInput(f"it has a view {show(name)}, which is unknown here")
            parts[name].restore(part_state)
        self.stack.views_mixer.restore(state["weights"])
        self.stack.restore(state["corrections"])
        if "interleaver" in state:
            channels = len(self.stack.views_mixer.names)
            self.interleaver.restore(state["interleaver"], self.field_counts.fields, channels)
            self.mean_weight = stored(state, "mean weight", np.float64, (1,), 1e-110, 1e31).item()


def entropy(example: Example) -> float:
    """The mean loss of guessing by the classes' shares."""
    total = 0.0
    for c in range(example.evidence.classes):
        total -= example.evidence.shares[c] * example.evidence.log_shares[c]
    return total
