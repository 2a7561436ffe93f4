"""The base of a view whose statistics are a mean and a variance for each field and class."""

from __future__ import annotations

from typing import Any

from ....stats.arrays import State
from ....stats.moments import Moments
from .view import View


class MomentsView(View):
    """It grows, fades, merges and stores `moments`, so a subclass only counts and reads them."""

    def set_up(self) -> None:
        self.moments = Moments()

    def reserve(self, fields: int, classes: int) -> None:
        self.moments.reserve(fields, classes)

    def forget_field(self, f: int) -> None:
        self.moments.clear(f)

    def drop_class(self, c: int) -> None:
        self.moments.drop_class(c)

    def fade(self, factor: float) -> None:
        self.moments.fade(factor)

    def merge(
        self, other: Any, fields: list[int], classes: list[int], factor: float, unit: float
    ) -> None:
        self.moments.merge(other.moments, fields, classes, factor)

    def state(self) -> State:
        return self.moments.state()

    def restore(self, state: State) -> None:
        self.moments.restore(state, self.moments.fields, self.moments.classes)
