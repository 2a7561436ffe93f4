"""A model, one step at a time: all that an engine may ask of it."""

from __future__ import annotations

import math
from typing import Any

import cython

from ..errors import BadInput, show
from .batch.table import Table

if not cython.compiled:
    import threading

    from .row import converted


class Stepwise:
    """Hold `lock`, `read` a record once, and then predict, explain, learn or unlearn it.

    `examples` counts the records learned, and `clock` those that have faded the ones before.

    A model that `keeps_history` predicts from more than the record: from a *context*, which is
    what it knew of the record's entities just then. Whoever keeps an event for a late label keeps
    its context too, as bytes, and has the model `recall` it before it learns.
    """

    examples: int
    clock: int
    probabilities: memoryview[float]

    def __init__(self) -> None:
        if not cython.compiled:
            self.lock = threading.Lock()
        self.keeps_history = False
        self.first_turn = math.inf

    def labels(self) -> list[Any]:
        """The model's own list of its classes, in the order of `probabilities`."""
        raise NotImplementedError

    def revision(self) -> int:
        """A number that changes whenever `labels` does."""
        raise NotImplementedError

    def check_label(self, label: Any) -> None:
        """Refuse a new label that would not be learned."""
        raise NotImplementedError

    def match_labels_by(self, name_of: Any) -> None:
        """From now on, labels to which this function gives one name are one class."""
        raise NotImplementedError

    def read(self, x: Any) -> None:
        """Check and parse a record. Changes nothing that is saved."""
        raise NotImplementedError

    def check_numbers(self, table: Table) -> None:
        """Refuse a table of numbers that `read` would refuse a row of."""
        raise NotImplementedError

    def read_row(self, table: Table, i: int) -> None:
        """`read`, from a table's columns. One that holds only numbers passed `check_numbers`."""
        raise NotImplementedError

    def set_time(self, seconds: float, utc_offset: float) -> None:
        """When the event happened, if that is not among its fields."""

    def recall(self, context: bytes, is_observed: bool) -> None:
        """Use this in place of what is known now. `is_observed` if `observe` has had the event."""

    def predict(self) -> int:
        """Fill `probabilities`. Returns the likeliest class, or -1 if there is none yet."""
        raise NotImplementedError

    def context(self) -> bytes | None:
        """That of the record, as it was predicted."""
        return None

    def observe(self) -> None:
        """Add the event to its entities' history, unless learning it has done so."""

    def defer(self, moment: float) -> None:
        """The label overtakes older events'. What depends on the order waits for `catch_up`.

        With an infinite moment, the record is only counted.
        """

    def catch_up(self, moment: float, trains: bool) -> None:
        """No event before this moment lacks its label. `first_turn` is the earliest that waits."""

    def learn(self, y: Any, w: float) -> None:
        """Learn the record, or refuse it and change nothing. `w` has passed `row_weight`."""
        raise NotImplementedError

    def unlearn(self, y: Any, w: float, age: int) -> None:
        """Remove the record, learned `age` ticks of `clock` ago, or refuse and change nothing."""
        raise NotImplementedError


def steps_of(model: Any) -> Stepwise:
    steps: Stepwise = model.core
    return steps


def row_weight(w: Any) -> float:
    try:
        weight = converted("w", w)
    except BadInput:
        weight = -1.0
    if weight == 0 or 1e-100 <= weight <= 1e30:
        return weight
    raise BadInput(f"the weight is {show(w)}: give 0, or a number from 1e-100 to 1e30")
