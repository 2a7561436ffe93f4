"""Evens out the order in which the classes train, so that a batch of one teaches what a mix would.

Labels come in runs: a file sorted by class, or a week's chargebacks at once. Trained on as it came,
a run would teach that its class is everywhere. So training on a record costs its class one credit,
and earns every class its share of one. A record whose class has no credit waits until it has.
"""

from __future__ import annotations

from collections import deque
from typing import Any

import cython
import numpy as np

from ...errors import BadInput
from ...stats.arrays import State, drop_column, fill, floats, grown, stored, used
from .example import Example, check_packed
from .tuning import (
    LEAST_CREDIT,
    MOST_CREDIT,
    QUEUED_NUMBERS,
    QUEUED_RECORDS,
    RATE_KEEP,
    RATE_RECORDS,
    RUN_ALLOWANCE,
    RUN_CREDIT,
    RUN_KEEP,
    SAVED_CREDIT,
)

if not cython.compiled:
    CREDIT, MOST, RATE, FIRST_SEEN, RUN_START, RUN, OWN, ALL, ROWS = range(9)


class Interleaver:
    """The last of the `clock` records so far was of class `label`, and at `returned` one came back.

    `table` has a column for each class. Its `RATE` is its `OWN` records over `ALL` records, from
    the start of one of its runs to that of another, and so is the same before a batch and after.
    Each queue holds fingerprints with their packed examples, which have `numbers` numbers in all.
    """

    def __init__(self) -> None:
        self.classes = self.numbers = self.clock = self.returned = 0
        self.label = -1
        self.table = floats(ROWS, 2)
        self.queues: list[deque[tuple[int, Any]]] = []

    def reserve(self, classes: int) -> None:
        self.classes = classes
        self.table = grown(self.table, ROWS, classes)
        self.queues += [deque() for _ in range(classes - len(self.queues))]

    def arrive(self, c: int) -> None:
        if c >= self.classes:
            self.reserve(c + 1)
        self.clock += 1
        if c != self.label:
            self.start_run(c)
        self.table[RUN, c] += 1
        if self.table[ALL, c] == 0:
            self.table[RATE, c] = self.table[RUN, c] / self.clock

    def start_run(self, c: int) -> None:
        """A class that comes back often is in runs by nature, and is credited for them."""
        if self.table[FIRST_SEEN, c] == 0:
            self.table[FIRST_SEEN, c], self.table[MOST, c] = self.clock, RUN_CREDIT
        else:
            self.returned = self.clock
            self.note_last_run(c)
        self.label = c
        self.table[RUN_START, c], self.table[RUN, c] = self.clock, 0
        self.table[CREDIT, c] = min(self.table[CREDIT, c] + RUN_CREDIT, self.table[MOST, c])

    def note_last_run(self, c: int) -> None:
        run = self.table[RUN, c]
        keep = max(1 - run / RATE_RECORDS, RATE_KEEP)
        self.table[OWN, c] = keep * self.table[OWN, c] + run
        self.table[ALL, c] = keep * self.table[ALL, c] + self.clock - self.table[RUN_START, c]
        self.table[RATE, c] = self.table[OWN, c] / self.table[ALL, c]
        wanted = LEAST_CREDIT + RUN_ALLOWANCE * run * max(1 - self.table[RATE, c], 0.0)
        self.table[MOST, c] = max(RUN_KEEP * self.table[MOST, c], min(wanted, MOST_CREDIT))

    def run_with(self, c: int) -> float:
        """How long the run would be with a record of this class."""
        return self.table[RUN, c] + 1 if c == self.label else 1.0

    def is_mixed(self, c: int) -> bool:
        """False throughout a sorted file, where no class is ever judged against a later one."""
        return self.table[FIRST_SEEN, c] < self.returned

    def has_credit(self, c: int) -> bool:
        return self.table[CREDIT, c] > 0

    @cython.boundscheck(False)
    def spend(self, c: int) -> None:
        """Little can be saved up by waiting, or the next batch would spend it all at once."""
        total = 0.0
        for other in range(self.classes):
            total += self.table[RATE, other]
        each = 1 / max(total, 1e-300)
        for other in range(self.classes):
            credit, most = self.table[CREDIT, other], min(self.table[MOST, other], SAVED_CREDIT)
            self.table[CREDIT, other] = max(
                credit, min(credit + self.table[RATE, other] * each, most)
            )
        self.table[CREDIT, c] -= 1

    def has_room(self, c: int, example: Example) -> bool:
        """A record that finds none, or is of a class's first run, is still counted by the views."""
        fits = self.numbers + example.packed_size() <= QUEUED_NUMBERS
        return fits and self.is_mixed(c) and len(self.queues[c]) < QUEUED_RECORDS

    def hold(self, c: int, fingerprint: int, example: Example) -> None:
        self.queues[c].append((fingerprint, example.pack()))
        self.numbers += example.packed_size()

    def release(self, example: Example) -> int:
        """Unpack the oldest record of the class that is furthest behind. Returns it, or -1."""
        due, most = -1, 1.0
        for c in range(self.classes if self.numbers > 0 else 0):
            if self.table[CREDIT, c] > most and len(self.queues[c]) > 0:
                due, most = c, self.table[CREDIT, c]
        if due >= 0:
            example.unpack(self.queues[due].popleft()[1].data)
            self.numbers -= example.packed_size()
        return due

    def withdraw(self, c: int, fingerprint: int) -> bool:
        """The record is being unlearned. True if it was still waiting, and so has not trained."""
        for place, (held, packed) in enumerate(self.queues[c]):
            if held == fingerprint:
                del self.queues[c][place]
                self.numbers -= len(packed)
                return True
        return False

    def drop_class(self, c: int) -> None:
        """The waiting records go too, since they hold evidence for it."""
        drop_column(self.table, c)
        self.queues, self.numbers, self.label = [], 0, -1
        self.reserve(self.classes - 1)

    def state(self) -> State:
        waiting = [entry for queue in self.queues for entry in queue]
        return {
            "run": np.array([self.label, self.clock, self.returned], np.int64),
            "classes": used(self.table, ROWS, self.classes).copy(),
            "waiting": np.array([len(queue) for queue in self.queues], np.int64),
            "fingerprints": np.array([entry[0] for entry in waiting], np.uint64),
            "lengths": np.array([len(entry[1]) for entry in waiting], np.int64),
            "examples": np.concatenate([np.zeros(0), *[entry[1] for entry in waiting]]),
        }

    def restore(self, state: State, fields: int, channels: int) -> None:
        run = stored(state, "run", np.int64, (3,), -1, 2**62).tolist()
        self.label, self.clock, self.returned = run
        table = stored(state, "classes", np.float64, (ROWS, self.classes), -1, 2**62)
        if (
            self.label >= self.classes
            or np.any(table[RUN_START] > self.clock)
            or np.any(table[MOST:] < 0)
        ):
            raise BadInput("the stored run of labels is out of range")
        fill(self.table, table)
        waiting = stored(state, "waiting", np.int64, (self.classes,), 0, QUEUED_RECORDS)
        labels = np.repeat(np.arange(self.classes), waiting).tolist()
        fingerprints = stored(state, "fingerprints", np.uint64, (len(labels),)).tolist()
        lengths = stored(state, "lengths", np.int64, (len(labels),), 6, QUEUED_NUMBERS)
        self.numbers = int(lengths.sum())
        examples = stored(state, "examples", np.float64, (self.numbers,), -1e301, 1e301)
        pieces = np.split(examples, np.cumsum(lengths))
        for c, fingerprint, packed in zip(labels, fingerprints, pieces, strict=False):
            check_packed(packed, c, fields, channels, self.classes)
            self.queues[c].append((fingerprint, packed.copy()))
