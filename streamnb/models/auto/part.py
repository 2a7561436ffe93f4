"""What the model asks of each of its running statistics."""

from __future__ import annotations

from typing import Any

from ...stats.arrays import State
from .record import Record


class Part:
    """A part that keeps nothing needs none of these. One that does is stored under its `name`.

    `f` is a field's number and `c` a class's. A weight is stored in the model's `unit`, the weight
    of one record now, which grows under a half-life so that old counts fade untouched.
    """

    name = ""

    def reserve(self, fields: int, classes: int) -> None:
        """Make room for this many. It comes before any record that has them."""

    def look_up(self, record: Record) -> None:
        """Find the record's place, once for predicting, learning and unlearning it."""

    def learn(self, record: Record, c: int, weight: float, unit: float) -> None:
        """Count the record. This may not fail."""

    def unlearn(self, record: Record, c: int, weight: float, unit: float) -> None:
        """Take the record out, as far as that can be done. This may not fail."""

    def forget_field(self, f: int) -> None:
        """The field's place goes to another."""

    def drop_class(self, c: int) -> None:
        """The class goes, and those after it move down."""

    def fade(self, factor: float) -> None:
        """Multiply every stored weight."""

    def merge(
        self, other: Any, fields: list[int], classes: list[int], factor: float, unit: float
    ) -> None:
        """Add another model's part times `factor`. The lists give its indices here, or -1."""

    def state(self) -> State:
        """A copy of all that was learned, as plain values and arrays."""
        return {}

    def restore(self, state: State) -> None:
        """Check a state and fill this part, which is empty and has room."""
