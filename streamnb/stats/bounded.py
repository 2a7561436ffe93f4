"""Token counts in a fixed amount of memory: a new token takes the place of a rare one."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..errors import BadInput
from .arrays import State, fill, grown, integers, stored, used
from .counts import Counts
from .vocabulary import Vocabulary

NAME_BYTES = 24  # Names have one width, so that a new one fits where an old one was.
RIVALS = 8  # Enough to find a rare token among, and few enough to look at for each new one.
rivals = RIVALS  # as a C integer
CELLS_PER_SLOT = 6
NO_NAME = bytes(NAME_BYTES)


class BoundedCounts:
    """A cursor goes round the slots. When room is needed, the rarest of the next few gives way.

    The counts of a dropped token stay in its group's totals, so other tokens keep their shares.
    `opened` is when each slot was last given out, in the owner's own count of time.
    """

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.vocabulary = Vocabulary()
        self.counts = Counts()
        self.opened = integers(13, dtype=np.longlong)
        self.cursor = self.dropped = 0

    def find(self, key: int, group: int) -> int:
        slot = self.vocabulary.find(key)
        return slot if slot >= 0 and self.counts.group_of(slot) == group else -1

    def open(self, key: int, group: int, name: bytes, now: int) -> int:
        """A slot for a token that `find` does not know in this group."""
        slot = self.vocabulary.find(key)
        if len(name) != NAME_BYTES:
            name = (name + NO_NAME)[:NAME_BYTES]
        if slot < 0 and self.vocabulary.count < self.capacity:
            self.counts.open(group)
            slot = self.vocabulary.open(key, name)
            if slot >= len(self.opened):
                self.opened = grown(self.opened, slot + 1)
        else:
            slot = slot if slot >= 0 else self.rarest(False)
            self.dropped += self.counts.reopen(slot, group)
            self.vocabulary.replace(slot, key, name)
        self.opened[slot] = now
        return slot

    def rarest(self, filled_only: bool) -> int:
        rarest, least, seen = -1, 0.0, 0
        # One more at the start of a round, so that a slot meets new rivals each time.
        window = rivals + (self.cursor < rivals)
        while seen < window:
            pooled = self.counts.pooled(self.cursor)
            if pooled > 0 or not filled_only:
                seen += 1
                if rarest < 0 or pooled < least:
                    rarest, least = self.cursor, pooled
            self.cursor = self.cursor + 1 if self.cursor + 1 < self.vocabulary.count else 0
        return rarest

    def trim(self) -> None:
        """With many classes, the cells run out before the slots do."""
        while self.counts.filled > CELLS_PER_SLOT * self.capacity:
            slot = self.rarest(True)
            self.dropped += self.counts.reopen(slot, self.counts.group_of(slot))

    def name(self, slot: int) -> str:
        return self.vocabulary.spelling(slot).rstrip(b"\0").decode("utf-8", "ignore")

    def are_named(self, slots: Any) -> Any:
        return np.asarray(self.vocabulary.letters)[slots * NAME_BYTES] != 0

    def state(self) -> State:
        return {
            "vocabulary": self.vocabulary.state(),
            "counts": self.counts.state(np.arange(self.vocabulary.count)),
            "opened": used(self.opened, self.vocabulary.count).astype(np.int64),
            "cursor": self.cursor,
            "dropped": self.dropped,
        }

    def restore(self, state: State) -> None:
        self.vocabulary.restore(state["vocabulary"])
        slots = self.vocabulary.count
        stored(state["vocabulary"], "lengths", np.int32, (slots,), NAME_BYTES, NAME_BYTES)
        self.counts.restore(state["counts"], slots, self.counts.groups, self.counts.classes)
        self.opened = grown(self.opened, slots)
        fill(self.opened, stored(state, "opened", np.int64, (slots,)))
        self.cursor, self.dropped = state["cursor"], state["dropped"]
        if not 0 <= self.cursor < max(slots, 1) or slots > self.capacity:
            raise BadInput("the stored tokens do not fit their table")
