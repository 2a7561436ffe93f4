"""The counts that the four count models keep: learning, unlearning, merging and storing them."""

from __future__ import annotations

from typing import Any

import cython
import numpy as np

from ...errors import show
from ...stats.arrays import State, fill, integers, used
from ...stats.counts import Counts
from ...stats.informative import most_informative
from ...stats.keys import distinct_names
from ...stats.vocabulary import Vocabulary
from ..batch.table import Table
from ..core import Core, never_learned
from .bag import BagReader
from .smoothing import Smoothing

if not cython.compiled:
    from ...stats.hashing import key_of, whole_key
    from ...stats.vocabulary import spelled
    from ...stats.weights import remainder


class CountingCore(Core):
    """`vocabulary` and `counts` share their slots.

    So does `discounts`, under absolute discounting: it holds what each count gave up when it last
    changed, which then fades along with that count.
    """

    def __init__(self, settings: dict[str, Any], signed: bool, keeps_discounts: bool) -> None:
        Core.__init__(self, settings, signed)
        self.smoothing = Smoothing(settings["smoothing"], settings["alpha"])
        self.keeps_discounts = keeps_discounts and self.smoothing.discounts
        self.is_binary = "true_threshold" in settings
        self.threshold = settings.get("true_threshold", 0.0)
        self.new_keys, self.order = integers(16, dtype=np.ulonglong), integers(16)
        self.bag = BagReader()
        self.vocabulary = Vocabulary()
        self.counts = Counts()
        self.discounts = Counts()
        self.resize()

    def key_for(self, name: Any) -> int:
        """The key of a name in the row's `unknown`."""
        return key_of(name, 0)

    def open_name(self, key: int, name: Any) -> int:
        return self.open_slot(key, spelled(name), 0)

    def amount(self, value: float) -> float:
        """What a value of the row adds to its count."""
        if self.is_binary:
            return 1.0 if value > self.threshold else 0.0
        return value

    def group_count(self) -> int:
        return 1

    def slot_of(self, table: Table, column: int) -> int:
        key = whole_key(column, 0) if table.is_numbered else self.key_for(table.names[column])
        if column < self.vocabulary.count and self.vocabulary.keys[column] == key:
            return column  # As it is in a model that has only learned such batches.
        return self.vocabulary.find(key)

    def read(self, x: Any) -> None:
        self.bag.read(x, self.vocabulary, self.counts, self.row)

    def read_row(self, table: Table, i: int) -> None:
        if table.has_objects:
            self.bag.read_row(table, i, self.vocabulary, self.counts, self.row)
        else:
            Core.read_row(self, table, i)
            self.row.sort(self.vocabulary.count)

    def term_name(self, term: int) -> Any:
        return self.vocabulary.name(self.row.slots[term])

    def open_slot(self, key: int, spelling: bytes, group: int) -> int:
        self.row.is_current = False
        self.counts.open(group)
        if self.keeps_discounts:
            self.discounts.open(group)
        return self.vocabulary.open(key, spelling)

    def admit(self, entries: list[tuple[Any, float]]) -> None:
        """Push new names onto the row, numbered by key so that their order leaves no trace."""
        self.row.is_current = False
        count = len(entries)
        if count > len(self.new_keys):
            self.new_keys, self.order = integers(count, dtype=np.ulonglong), integers(count)
        for i in range(count):
            self.new_keys[i] = self.key_for(entries[i][0])
        self.order_new_keys(count)
        for place in range(count):
            i = self.order[place]
            name, value = entries[i]
            self.row.push(self.slot_for(self.new_keys[i], name), value)

    def order_new_keys(self, count: int) -> None:
        if count > 40:
            fill(self.order, np.argsort(used(self.new_keys, count), kind="stable"))
        else:  # For so few, counting is quicker than a call to numpy.
            for i in range(count):
                rank = 0
                for other in range(count):
                    rank += self.new_keys[other] < self.new_keys[i]
                    rank += (self.new_keys[other] == self.new_keys[i]) & (other < i)
                self.order[rank] = i

    def slot_for(self, key: int, name: Any) -> int:
        slot = self.vocabulary.find(key)
        return slot if slot >= 0 else self.open_name(key, name)

    def add_row(self, c: int, weight: float) -> None:
        if self.row.unknown:
            self.admit(self.row.unknown)
            self.row.unknown = []
            self.row.sort(self.vocabulary.count)
        for i in range(self.row.size):
            slot = self.row.slots[i]
            amount = self.amount(self.row.values[i]) * weight
            if amount > 0:
                self.add(slot, c, amount)
            else:
                self.counts.set_idle(slot, self.counts.idle_weight(slot) + weight)

    def add(self, slot: int, c: int, amount: float) -> None:
        before = self.counts.update(slot, c, amount)
        if self.keeps_discounts or self.is_binary:
            self.changed(slot, c, before, before + amount)

    def changed(self, slot: int, c: int, before: float, after: float) -> None:
        if self.keeps_discounts:
            self.smoothing.pseudocount = self.smoothing.alpha * self.unit
            change = self.smoothing.discount(after) - self.discounts.get(slot, c)
            if change > 0:
                self.discounts.update(slot, c, change)
            elif change < 0:
                self.discounts.remove(slot, c, -change)

    def check_removal(self, c: int, weight: float, last: bool) -> None:
        if self.row.unknown:
            raise never_learned(f"no record had {show(self.row.unknown[0][0])}")
        taken = 0.0
        for i in range(self.row.size):
            amount = self.amount(self.row.values[i]) * weight
            if remainder(self.counts.get(self.row.slots[i], c), amount) < 0:
                raise never_learned(f"the count of {show(self.term_name(i))} would go below 0")
            taken += amount
        if last and np.asarray(self.counts.totals)[:, c].sum() > taken * (1 + 1e-6) + 1e-6 * weight:
            raise never_learned("the last record of its class had more in it")

    def remove_row(self, c: int, weight: float, last: bool) -> None:
        self.check_removal(c, weight, last)
        for i in range(self.row.size):
            slot = self.row.slots[i]
            amount = self.amount(self.row.values[i]) * weight
            if amount > 0:
                before = self.counts.remove(slot, c, amount)
                self.changed(slot, c, before, self.counts.get(slot, c))
            else:
                left = remainder(self.counts.idle_weight(slot), weight)
                self.counts.set_idle(slot, max(left, 0.0))
            self.close_if_empty(slot)
        if self.vocabulary.closed > 1000 + self.vocabulary.count // 2:
            self.restore_statistics(self.statistics())  # Leaves the closed slots behind.

    def close_if_empty(self, slot: int) -> None:
        if self.vocabulary.keys[slot] != 0 and self.counts.is_empty(slot):
            self.row.is_current = False
            self.vocabulary.close(slot)
            self.counts.close(slot)

    def check_columns(self, table: Table) -> None:
        for name in () if table.is_numbered else table.names:
            self.key_for(name)

    def open_columns(self, table: Table) -> None:
        """Give each column of a sparse batch a slot, as its first dense row would."""
        if table.is_numbered:  # Already in the order of their keys.
            self.row.is_current = False
            opened = self.vocabulary.open_integers(whole_key(0, 0), table.slots)
            self.counts.open_many(opened)
            self.discounts.open_many(opened if self.keeps_discounts else 0)
        else:
            self.admit([(name, 0.0) for name in table.names])
            for column in range(table.width):
                table.slots[column] = self.slot_of(table, column)

    def close_columns(self, table: Table, zeros: memoryview[float]) -> None:
        """Finish a sparse batch, given the weight of each column's zeros that is yet to count."""
        self.counts.reserve_idle()
        for column in range(table.width):
            slot = table.slots[column]
            if zeros[column] > 0:
                self.counts.idle[slot] += zeros[column]
            else:
                self.close_if_empty(slot)

    def resize(self) -> None:
        Core.resize(self)
        self.counts.reserve(self.group_count(), self.classes.count)
        self.discounts.reserve(self.group_count(), self.classes.count)

    def drop_class(self, c: int) -> None:
        self.counts.drop_class(c)
        self.discounts.drop_class(c)
        for slot in range(self.vocabulary.count):
            self.close_if_empty(slot)

    def fade(self, factor: float) -> None:
        self.counts.fade(factor)
        self.discounts.fade(factor)

    def merge_statistics(
        self, other: CountingCore, fields: list[int], classes: list[int], factor: float
    ) -> None:
        source = cython.cast(CountingCore, other)
        for theirs in range(source.vocabulary.count):
            key = source.vocabulary.keys[theirs]
            if key == 0:
                continue
            slot = self.vocabulary.find(key)
            if slot < 0:
                group = fields[source.counts.group_of(theirs)] if fields else 0
                slot = self.open_slot(key, source.vocabulary.spelling(theirs), group)
            self.counts.merge_slot(slot, source.counts, theirs, classes, factor)
            for c in range(self.classes.count if self.keeps_discounts else 0):
                self.changed(slot, c, 0.0, self.counts.get(slot, c))

    def statistics(self) -> State:
        slots = self.vocabulary.open_slots()
        state = {"vocabulary": self.vocabulary.state(), "counts": self.counts.state(slots)}
        if self.keeps_discounts:
            state["discounts"] = self.discounts.state(slots)
        return state

    def restore_statistics(self, state: State) -> None:
        self.row.clear()
        self.vocabulary, self.counts, self.discounts = Vocabulary(), Counts(), Counts()
        self.vocabulary.restore(state["vocabulary"])
        shape = self.vocabulary.count, self.group_count(), self.classes.count
        self.counts.restore(state["counts"], shape[0], shape[1], shape[2])
        self.discounts.reserve(shape[1], shape[2])
        if self.keeps_discounts:
            self.discounts.restore(state["discounts"], shape[0], shape[1], shape[2])

    def describe(self) -> dict[str, Any]:
        slots = self.vocabulary.open_slots()
        names, telling = distinct_names(self.classes.labels), {}
        for c, ranked in enumerate(most_informative(self.counts.state(slots))):
            telling[names[c]] = {self.shown(slots[i]): log_odds for i, log_odds in ranked}
        return {"vocabulary": len(slots), "telling": telling}

    def shown(self, slot: int) -> str:
        return str(self.vocabulary.name(slot))

    def chance(self, name: Any, label: Any) -> float:
        """P(name | label), as smoothed. It is 0 for a name or a label that was never learned."""
        with self.lock:
            slot, c = self.vocabulary.find(self.key_for(name)), self.classes.find(label)
            return self.chance_of(slot, c) if slot >= 0 and c >= 0 else 0.0

    def chance_of(self, slot: int, c: int) -> float:
        raise NotImplementedError
