"""Whether a field is an entity: its values are many, keep coming back, and are no quantity.

It is judged from the values that have the lowest keys. They are a fair sample of all its values,
in the same small room for a hundred customers as for a hundred million.
"""

from __future__ import annotations

import re
from heapq import heappop, heappush
from typing import Any

import cython
import numpy as np

from ....errors import BadInput
from ....stats.arrays import State, stored
from ..tuning import (
    CROWDED,
    LONGEST_REST,
    MANY_VALUES,
    ORDERED_SHARE,
    RANGES,
    REST,
    RETURNED_SHARE,
    SAMPLED_VALUES,
    VISITS_EACH,
)

HIGHEST_KEY = 2**64 - 1
is_called_id = re.compile(r"(?:^|[\W_])(?i:id)$|[a-z]I[dD]$").search


class ValueSample:
    """`values` holds the visits of each key up to `highest`, and its number, or NaN for text.

    The field is judged when it has had `due` visits, and is not watched for `resting` records.
    """

    def __init__(self) -> None:
        self.values: dict[int, list[Any]] = {}
        self.heap: list[int] = []  # of the keys, negated
        self.highest = HIGHEST_KEY
        self.last = self.visits = self.resting = 0
        self.due = SAMPLED_VALUES

    def see(self, key: int, number: float, name: Any) -> bool:
        """True once the field has proved to be an entity."""
        if key != self.last:  # A run of one value, such as an order's lines, is one visit.
            self.last = key
            if key <= self.highest:
                self.count(key, number)
        self.visits += 1
        return self.visits >= self.due and self.judge(name)

    def count(self, key: int, number: float) -> None:
        held = self.values.get(key)
        if held is not None:
            held[0] += 1
        else:
            self.values[key] = [1, number]
            heappush(self.heap, -cython.cast(object, key))
            if len(self.heap) > SAMPLED_VALUES:
                del self.values[-heappop(self.heap)]
                self.highest = -self.heap[0]

    def judge(self, name: Any) -> bool:
        self.due = self.visits + max(SAMPLED_VALUES, self.visits // 4)
        if len(self.values) >= MANY_VALUES:
            visits, numbers = np.array([self.values[key] for key in sorted(self.values)]).T
            # The few values that most records have are seldom in the sample, so its mean is low.
            distinct = len(visits) * HIGHEST_KEY / self.highest
            if np.mean(visits > 1) < RETURNED_SHARE or self.visits < VISITS_EACH * distinct:
                return False
            if is_called_id(str(name)) or not is_quantity(visits, numbers):
                return True
        self.rest()
        return False

    def rest(self) -> None:
        """The field looks like no entity: its values are few, or quantities, or dates."""
        self.resting = min(REST * (self.due - self.visits), LONGEST_REST)

    def state(self) -> State:
        keys = sorted(self.values)
        return {
            "keys": np.array([*keys, self.highest, self.last], np.uint64),
            "visits": np.array([self.values[key][0] for key in keys], np.int64),
            "numbers": np.array([self.values[key][1] for key in keys], np.float64),
            "times": np.array([self.visits, self.due, self.resting], np.int64),
        }

    def restore(self, state: State) -> None:
        size = len(state["visits"])
        *keys, highest, last = stored(state, "keys", np.uint64, (size + 2,)).tolist()
        visits = stored(state, "visits", np.int64, (size,), 1, 2**60).tolist()
        numbers = np.asarray(state["numbers"], np.float64).reshape(size).tolist()
        if highest == 0 or size > SAMPLED_VALUES:
            raise BadInput("the stored sample of values is out of range")
        self.values = {keys[i]: [visits[i], numbers[i]] for i in range(size)}
        self.heap = sorted([-key for key in self.values])
        self.highest, self.last = highest, last
        times = stored(state, "times", np.int64, (3,), 0, 2**60).tolist()
        self.visits, self.due, self.resting = times


def is_quantity(visits: Any, numbers: Any) -> bool:
    """Ages and prices crowd together, mostly at the low end. Ids favour no part of their range."""
    if np.isnan(numbers).any():
        return False
    least, middle, high = np.quantile(numbers, [0, 0.5, 0.95])
    is_often_none = np.any(visits[numbers == 0] > visits.sum() / RANGES)
    if is_often_none or middle - least < CROWDED * (high - least):
        return True
    popularity = np.log(visits[np.argsort(numbers, kind="stable")])
    within = sum([np.var(part) * len(part) for part in np.array_split(popularity, RANGES)])
    return bool(within < (1 - ORDERED_SHARE) * np.var(popularity) * len(popularity) - 1e-9)
