"""What a NaiveBayes model has learned, as its views put it together for people to read."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ...stats.arrays import State
from ...stats.informative import most_informative
from ...stats.keys import distinct_names


class Description:
    """`kinds` lists what each field has held, and `values` the most informative of each class."""

    def __init__(self, fields: list[Any], labels: list[Any]) -> None:
        self.names = distinct_names(fields)
        self.labels = distinct_names(labels)
        self.kinds: list[list[str]] = [[] for _ in fields]
        self.values: list[dict[str, float]] = [{} for _ in labels]

    def add_kind(self, kind: str, is_held: Any) -> None:
        """`is_held` has a boolean for each field."""
        for f in np.flatnonzero(is_held):
            self.kinds[f].append(kind)

    def add_values(self, counts: State, shown: Callable[[int], str]) -> None:
        """From a `Counts.state`, whose slots `shown` puts in words."""
        for values, ranked in zip(self.values, most_informative(counts), strict=True):
            values.update({shown(slot): log_odds for slot, log_odds in ranked})

    def ranked_values(self) -> dict[str, dict[str, float]]:
        return {
            label: dict(sorted(values.items(), key=lambda entry: -entry[1]))
            for label, values in zip(self.labels, self.values, strict=True)
        }
