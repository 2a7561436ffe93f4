"""What a replay is asked to find out."""

from __future__ import annotations

from typing import NamedTuple

from .costs import Cost


class Wanted(NamedTuple):
    positive: str | None = None  # the class of interest
    precision: float = 0.9
    recall: float = 0.9
    accuracy: float = 0.95  # of the predictions that are answered
    costs: tuple[Cost, Cost] | None = None  # of a miss, and of a false alarm
    by_period: bool = False  # whether average precision is needed over time
