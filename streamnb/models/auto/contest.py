"""The generation that has learned all since the last change, and any that challenges it."""

from __future__ import annotations

from typing import Any

import cython

from ...errors import BadInput
from ...stats.arrays import State
from .drift import Drift
from .generation import Generation
from .record import Record


class Contest:
    """A `challenger` has learned all since an alarm. `drift` says which of the two should answer.

    `trained` lists those that trained on the record which is being unlearned.
    """

    def __init__(self, settings: dict[str, Any]) -> None:
        self.settings = settings
        self.current = Generation(settings)
        self.challenger: Generation | None = None
        self.drift = Drift()
        self.trained: list[Generation] = []
        self.fields = self.classes = 0

    def generations(self) -> list[Generation]:
        return [self.current] if self.challenger is None else [self.current, self.challenger]

    def leader(self) -> Generation:
        if self.challenger is not None and self.drift.challenger_leads():
            return self.challenger
        return self.current

    def fresh_starts(self) -> int:
        return self.drift.changes + self.drift.challenger_leads()

    def reserve(self, fields: int, classes: int) -> None:
        self.fields, self.classes = fields, classes
        for generation in self.generations():
            generation.reserve(fields, classes)

    def look_up(self, record: Record) -> None:
        self.current.look_up(record)
        if self.challenger is not None:
            self.challenger.look_up(record)

    def score(self, record: Record, unit: float) -> None:
        self.current.score(record, unit)
        if self.challenger is not None:
            self.challenger.score(record, unit)

    def train(self, record: Record, c: int, w: float, unit: float) -> None:
        """`c` is -1 for a new class. While a challenger leads, the old weights stay as they are."""
        place = c if c >= 0 else self.classes
        youngest = self.current
        if self.challenger is not None:
            youngest, counted = self.challenger, 0.0
            if c >= 0:
                gain = self.current.stack.loss(c) - self.challenger.stack.loss(c)
                runs = self.challenger.interleaver
                is_usual = runs.is_mixed(c) and runs.has_credit(c)
                counted = self.drift.compare(gain, runs.run_with(c), is_usual)
            self.drift.held[record.fingerprint()] = self.drift.challenger_leads(), counted
            if not self.drift.challenger_leads():
                self.current.train(record, place, w, unit)
        if youngest.train(record, place, w, unit):
            self.drift.watch(youngest.excess_loss, youngest.example.weight)

    def count_record(self) -> None:
        """Before its fields are given places, which are dated by this count."""
        self.current.field_counts.records += 1
        if self.challenger is not None:
            self.challenger.field_counts.records += 1

    def learn(self, record: Record, c: int, weight: float, unit: float) -> None:
        self.current.learn(record, c, weight, unit)
        if self.challenger is not None:
            self.challenger.learn(record, c, weight, unit)
            self.drift.records += 1
            if self.drift.is_decided():
                self.end()
        if self.drift.is_alarmed():
            self.drift.start_contest()
            self.challenger = Generation(self.settings)
            self.challenger.reserve(self.fields, self.classes)

    def end(self) -> None:
        self.current, self.challenger = self.leader(), None
        self.drift.end_contest()

    def holds_all(self) -> bool:
        """Whether the current generation still has every record's every token."""
        return self.drift.changes == 0 and self.current.term_counts.table.dropped == 0

    def unlearn(self, record: Record, c: int, weight: float, unit: float) -> None:
        if self.drift.changes == 0 or self.current.may_hold(record, c, weight):
            self.current.unlearn(record, c, weight, unit)
        self.trained = [self.current]
        if self.challenger is not None:
            note = self.drift.held.get(record.fingerprint())
            if note is not None and self.challenger.may_hold(record, c, weight):
                spared, counted = note
                self.trained = [self.challenger] if spared else self.generations()
                self.challenger.unlearn(record, c, weight, unit)
                self.drift.withdraw(counted)
                if self.drift.is_decided():
                    self.end()

    def untrain(self, record: Record, c: int, w: float) -> None:
        """After `unlearn` and `score`."""
        for generation in self.generations():
            if generation in self.trained:
                cython.cast(Generation, generation).untrain(record, c, w)
        self.trained = []

    def merge(
        self, other: Contest, fields: list[int], classes: list[int], factor: float, unit: float
    ) -> None:
        """Each side's contest ends as it stands."""
        self.end()
        other.end()
        self.current.merge(other.current, fields, classes, factor, unit)
        self.drift.changes += other.drift.changes

    def state(self) -> State:
        generations = [generation.state() for generation in self.generations()]
        return {"drift": self.drift.state(), "generations": generations}

    def restore(self, state: State) -> None:
        self.drift.restore(state["drift"])
        if len(state["generations"]) not in (1, 2):
            raise BadInput("the stored generations are not one or two")
        if len(state["generations"]) == 2:
            self.challenger = Generation(self.settings)
            self.challenger.reserve(self.fields, self.classes)
        for generation, learned in zip(self.generations(), state["generations"], strict=True):
            generation.restore(learned)
