"""Weighted counts of many things per class, kept only for the classes that had them."""

from __future__ import annotations

import cython
import numpy as np
from numpy.typing import NDArray

from ..errors import BadInput
from .arrays import State, faded, fill, floats, grown, integers, stored, used

if not cython.compiled:
    from .vocabulary import CACHED
    from .weights import remainder

    FIRST, SIZE, GROUP = range(3)


class Counts:
    """Each slot belongs to a group, such as a field, and has a block of cells sorted by class.

    `totals` adds up each group's counts per class, and `kinds` is its number of open slots.
    `idle` is the weight of the records that named a slot with a count of zero.
    `filled` is the number of cells above zero. `spare` heads a list of unused blocks for each size.
    """

    def __init__(self) -> None:
        self.slots = self.touched = self.cells = self.filled = self.groups = self.classes = 0
        self.blocks = integers(6, 3)
        self.owners = integers(8, dtype=np.int16)
        self.amounts = floats(8)
        self.spare = integers(32)
        self.idle = floats(1)
        self.totals = floats(1, 2)
        self.kinds = integers(1)
        self.by_class = floats(2)

    def reserve(self, groups: int, classes: int) -> None:
        self.groups, self.classes = groups, classes
        self.totals = grown(self.totals, groups, classes)
        self.kinds = grown(self.kinds, groups)
        self.by_class = grown(self.by_class, classes)

    def open(self, group: int) -> int:
        if self.slots == len(self.blocks):
            self.blocks = grown(self.blocks, self.slots + 1)
        self.blocks[self.slots, GROUP] = group
        self.kinds[group] += 1
        self.slots += 1
        return self.slots - 1

    def open_many(self, count: int) -> None:
        """In group 0."""
        self.slots += count
        self.blocks = grown(self.blocks, self.slots)
        self.kinds[0] += count

    def reserve_idle(self) -> None:
        self.idle = grown(self.idle, self.slots)

    def close(self, slot: int) -> None:
        """Forget a slot that holds nothing."""
        self.kinds[self.group_of(slot)] -= 1

    def reopen(self, slot: int, group: int) -> bool:
        """Empty a slot for a new use, leaving the totals alone. True if it held anything."""
        first = self.blocks[slot, FIRST]
        filled = self.filled
        for cell in range(first, first + self.blocks[slot, SIZE]):
            self.filled -= self.amounts[cell] > 0
        self.release(first, self.blocks[slot, SIZE])
        self.close(slot)
        self.kinds[group] += 1
        self.blocks[slot, GROUP] = group
        self.blocks[slot, SIZE] = 0
        return self.filled < filled

    def group_of(self, slot: int) -> int:
        return self.blocks[slot, GROUP]

    def find(self, slot: int, c: int) -> int:
        """The class's cell, or -1."""
        first = self.blocks[slot, FIRST]
        size = self.blocks[slot, SIZE]
        if c < size and self.owners[first + c] == c:
            return first + c
        for cell in range(first, first + size):
            if self.owners[cell] == c:
                return cell
        return -1

    def warm(self, slots: memoryview[int], size: int) -> None:
        """Touch these slots' cells, so that the waits for memory overlap."""
        if self.slots > CACHED:
            for i in range(size):
                first = self.blocks[slots[i], FIRST]
                self.touched = self.touched ^ self.owners[first] ^ (self.amounts[first] > 0)

    def get(self, slot: int, c: int) -> float:
        cell = self.find(slot, c)
        return self.amounts[cell] if cell >= 0 else 0.0

    def gather(self, slot: int) -> float:
        """Put the slot's counts in `by_class`, and return their sum."""
        first, size = self.blocks[slot, FIRST], self.blocks[slot, SIZE]
        for c in range(self.classes if size < self.classes else 0):
            self.by_class[c] = 0.0
        pooled = 0.0
        for cell in range(first, first + size):
            self.by_class[self.owners[cell]] = self.amounts[cell]
            pooled += self.amounts[cell]
        return pooled

    def pooled(self, slot: int) -> float:
        pooled = 0.0
        first = self.blocks[slot, FIRST]
        for cell in range(first, first + self.blocks[slot, SIZE]):
            pooled += self.amounts[cell]
        return pooled

    def pooled_total(self, group: int) -> float:
        pooled = 0.0
        for c in range(self.classes):
            pooled += self.totals[group, c]
        return pooled

    def update(self, slot: int, c: int, amount: float) -> float:
        """Returns the count as it was before."""
        cell = self.find(slot, c)
        if cell < 0:
            cell = self.insert(slot, c)
        before = self.amounts[cell]
        self.amounts[cell] = before + amount
        self.filled += (before == 0) & (amount > 0)
        self.totals[self.blocks[slot, GROUP], c] += amount
        return before

    def update_all(
        self, slots: memoryview[int], start: int, stop: int, c: int, amount: float
    ) -> None:
        for i in range(start, stop):
            self.update(slots[i], c, amount)

    def remove(self, slot: int, c: int, amount: float) -> float:
        """Take away what the cell holds of `amount`. Returns the count as it was before."""
        cell = self.find(slot, c)
        if cell < 0:
            return 0.0
        before, group = self.amounts[cell], self.group_of(slot)
        self.amounts[cell] = max(remainder(before, amount), 0.0)
        self.filled -= before > 0 and self.amounts[cell] == 0
        self.totals[group, c] = max(remainder(self.totals[group, c], min(amount, before)), 0.0)
        return before

    def insert(self, slot: int, c: int) -> int:
        first = self.blocks[slot, FIRST]
        size = self.blocks[slot, SIZE]
        if size == 0 or size == 1 << order_of(size):
            start = self.claim(order_of(size + 1))
            for offset in range(size):
                self.owners[start + offset] = self.owners[first + offset]
                self.amounts[start + offset] = self.amounts[first + offset]
            self.release(first, size)
            first = start
            self.blocks[slot, FIRST] = start
        cell = first + size
        while cell > first and self.owners[cell - 1] > c:
            self.owners[cell] = self.owners[cell - 1]
            self.amounts[cell] = self.amounts[cell - 1]
            cell -= 1
        self.owners[cell] = c
        self.amounts[cell] = 0.0
        self.blocks[slot, SIZE] = size + 1
        return cell

    def release(self, first: int, size: int) -> None:
        if size > 0:
            order = order_of(size)
            self.amounts[first] = -self.spare[order]  # Below zero, where no count can be.
            self.spare[order] = first + 1

    def claim(self, order: int) -> int:
        first = self.spare[order] - 1
        if first >= 0:
            self.spare[order] = int(-self.amounts[first])
            return first
        room = 1 << order
        if self.cells + room > len(self.amounts):
            self.owners = grown(self.owners, self.cells + room)
            self.amounts = grown(self.amounts, self.cells + room)
        self.cells += room
        return self.cells - room

    def idle_weight(self, slot: int) -> float:
        return self.idle[slot] if slot < len(self.idle) else 0.0

    def set_idle(self, slot: int, weight: float) -> None:
        if weight != self.idle_weight(slot):
            if slot >= len(self.idle):
                self.idle = grown(self.idle, slot + 1)
            self.idle[slot] = weight

    def is_empty(self, slot: int) -> bool:
        return self.idle_weight(slot) == 0 and self.pooled(slot) == 0

    def merge_slot(
        self, slot: int, other: Counts, theirs: int, classes: list[int], factor: float
    ) -> None:
        """Add a slot of another table, whose classes are `classes` here."""
        first = other.blocks[theirs, FIRST]
        for cell in range(first, first + other.blocks[theirs, SIZE]):
            if other.amounts[cell] > 0:
                self.update(slot, classes[other.owners[cell]], other.amounts[cell] * factor)
        self.set_idle(slot, self.idle_weight(slot) + other.idle_weight(theirs) * factor)

    def fade(self, factor: float) -> None:
        amounts = used(self.amounts, self.cells)
        np.copyto(amounts, faded(amounts, factor), where=amounts > 0)
        fill(self.idle, faded(np.asarray(self.idle), factor))
        fill(self.totals, faded(np.asarray(self.totals), factor))

    def drop_class(self, dropped: int) -> None:
        for slot in range(self.slots):
            first = self.blocks[slot, FIRST]
            kept = first
            for cell in range(first, first + self.blocks[slot, SIZE]):
                if self.owners[cell] != dropped:
                    self.amounts[kept] = self.amounts[cell]
                    self.owners[kept] = self.owners[cell] - (self.owners[cell] > dropped)
                    kept += 1
                else:
                    self.filled -= self.amounts[cell] > 0
            self.blocks[slot, SIZE] = kept - first
        self.classes -= 1
        for group in range(self.groups):
            for c in range(dropped, self.classes):
                self.totals[group, c] = self.totals[group, c + 1]
            self.totals[group, self.classes] = 0.0

    def state(self, slots: NDArray[np.intp]) -> State:
        """These slots, renumbered from 0, with their cells side by side and no empty ones."""
        chosen = np.append(slots, 0).astype(np.longlong).data
        sizes = integers(len(chosen), dtype=np.int16)
        groups = integers(len(chosen))
        owners = integers(self.cells + 1, dtype=np.int16)
        amounts = floats(self.cells + 1)
        kept = 0
        for i in range(len(chosen) - 1):
            first = self.blocks[chosen[i], FIRST]
            groups[i] = self.blocks[chosen[i], GROUP]
            for cell in range(first, first + self.blocks[chosen[i], SIZE]):
                if self.amounts[cell] > 0:
                    owners[kept] = self.owners[cell]
                    amounts[kept] = self.amounts[cell]
                    sizes[i] += 1
                    kept += 1
        idle = np.asarray(self.idle)[slots[: np.searchsorted(slots, len(self.idle))]]
        return {
            "sizes": used(sizes, len(slots)),
            "groups": used(groups, len(slots)),
            "owners": used(owners, kept),
            "amounts": used(amounts, kept),
            "idle": np.trim_zeros(idle, "b"),
            "totals": used(self.totals, self.groups, self.classes).copy(),
        }

    def restore(self, state: State, slots: int, group_count: int, classes: int) -> None:
        """Fill a table that is still empty."""
        self.reserve(group_count, classes)
        sizes = stored(state, "sizes", np.int16, (slots,), highest=classes).data
        groups = stored(state, "groups", np.int32, (slots,), highest=group_count - 1).data
        cells = (int(np.sum(state["sizes"], dtype=np.int64)),)
        owners = stored(state, "owners", np.int16, cells, highest=classes - 1).data
        amounts = stored(state, "amounts", np.float64, cells, lowest=5e-324).data
        self.filled = cells[0]
        idle = stored(state, "idle", np.float64, (min(len(state["idle"]), slots),))
        self.blocks = grown(self.blocks, slots)
        source = 0
        for slot in range(slots):
            self.open(groups[slot])
            if sizes[slot] > 0:
                first = self.claim(order_of(sizes[slot]))
                self.blocks[slot, FIRST] = first
                self.blocks[slot, SIZE] = sizes[slot]
                for cell in range(first, first + sizes[slot]):
                    if cell > first and owners[source] <= owners[source - 1]:
                        raise BadInput("the stored counts are out of order")
                    self.owners[cell] = owners[source]
                    self.amounts[cell] = amounts[source]
                    source += 1
        self.idle = grown(self.idle, len(idle))
        fill(self.idle, idle)
        fill(self.totals, stored(state, "totals", np.float64, (group_count, classes)))


def order_of(size: int) -> int:
    """A block of this size has room for 2 to the power of this."""
    order = 1
    while 1 << order < size:
        order += 1
    return order
