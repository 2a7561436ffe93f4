"""The time from a record's timestamp to the commit of its result."""

from __future__ import annotations

import itertools
import time
from bisect import bisect_left
from collections.abc import Callable

from ..port import Polled

BOUNDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 3600)
SAMPLES = 16  # of each partition's share of a commit


class Latency:
    """A histogram in which one message stands for its neighbours, so that a batch costs little."""

    def __init__(self, clock: Callable[[], float] = time.time) -> None:
        self._clock = clock
        self._counts = [0] * (len(BOUNDS) + 1)
        self.seconds = 0.0

    def observe(self, taken: Polled) -> None:
        now = self._clock()
        for messages in taken.values():
            step = len(messages) // SAMPLES + 1
            for start in range(0, len(messages), step):
                weight = min(step, len(messages) - start)
                timestamp = messages[start + weight // 2].timestamp
                if timestamp >= 0:
                    seconds = max(0.0, now - timestamp / 1000)
                    self._counts[bisect_left(BOUNDS, seconds)] += weight
                    self.seconds += weight * seconds

    def buckets(self) -> list[tuple[str, int]]:
        names = [*(str(float(bound)) for bound in BOUNDS), "+Inf"]
        return list(zip(names, itertools.accumulate(self._counts.copy()), strict=True))
