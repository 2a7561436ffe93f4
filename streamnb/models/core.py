"""What every model does the same way: priors, probabilities, weights, fading and locking."""

from __future__ import annotations

from typing import Any

import cython

from ..errors import BadInput, show
from ..stats.arrays import State, floats, grown, used
from .batch.table import Table
from .classes import Classes
from .fields import Fields
from .row import Row
from .stepwise import Stepwise

if not cython.compiled:
    from math import exp, exp2, fabs, inf

    from ..stats.weights import remainder

PRIOR = object()  # The key in `shares` of anything that belongs with the prior.


class Core(Stepwise):
    """Fading touches no old count: each new record is stored heavier than the one before.

    `unit` is the stored weight of the newest record, so a true count is a stored one over `unit`.
    `clock` counts the records learned under a half-life, and `epoch` is when `unit` was last 1.
    """

    def __init__(self, settings: dict[str, Any], signed: bool = True) -> None:
        Stepwise.__init__(self)
        self.settings = settings
        self.classes = Classes(settings["priors"])
        self.fields = Fields()
        self.row = Row(signed)
        self.half_life = settings["half_life"] or 0.0
        self.examples = self.clock = self.epoch = 0
        self.unit = 1.0
        self.scores = floats(2)
        self.probabilities = floats(2)

    def labels(self) -> list[Any]:
        return self.classes.labels

    def revision(self) -> int:
        return self.classes.revision

    def check_label(self, label: Any) -> None:
        self.classes.check_new([label])

    def match_labels_by(self, name_of: Any) -> None:
        self.classes.name_of = name_of

    def predict(self) -> int:
        best = self.rank()
        self.normalise(best)
        return best

    @cython.boundscheck(False)
    def normalise(self, best: int) -> None:
        # Which class is best cannot be foreseen, so neither this nor `top` branches on it.
        for other in range(self.classes.count - 1):
            c = other + cython.cast(cython.Py_ssize_t, other >= best)
            gap = 0.0 if self.ties(c, best) else self.scores[c] - self.scores[best]
            self.probabilities[c] = exp(gap) if gap > -746 else 0.0
        if best >= 0:
            self.probabilities[best] = 1.0
        total = 0.0
        for c in range(self.classes.count):
            total += self.probabilities[c]
        for c in range(self.classes.count):
            self.probabilities[c] /= total

    def named_probabilities(self) -> dict[Any, float]:
        named = {}
        for c in range(self.classes.count):
            named[self.classes.labels[c]] = self.probabilities[c]
        return named

    def rank(self) -> int:
        """Fill `scores` with log probabilities, up to a constant. Returns the top class."""
        if self.classes.count == 0:
            return -1
        self.score()
        best = self.top()
        highest = self.scores[best]
        if fabs(highest) < 1e6:
            return best
        if fabs(highest) < inf:
            self.score_apart()
        else:
            # Unsmoothed counts ruled out every class, or made some certain: priors decide.
            for c in range(self.classes.count):
                self.scores[c] = self.classes.log_prior[c] if self.scores[c] == highest else -inf
        return self.top()

    @cython.boundscheck(False)
    def score(self) -> None:
        for c in range(self.classes.count):
            self.scores[c] = self.classes.log_prior[c]
        self.add_evidence(0, self.prepare())

    def score_apart(self) -> None:
        """Sum each term relative to its best class, or a huge one rounds the others away."""
        sums = used(self.classes.log_prior, self.classes.count).copy()
        scores = used(self.scores, self.classes.count)
        for term in range(self.prepare()):
            self.score_term(term)
            sums += scores - self.scores[self.top()]
        scores[:] = sums

    def score_term(self, term: int) -> None:
        for c in range(self.classes.count):
            self.scores[c] = 0.0
        self.add_evidence(term, term + 1)

    @cython.boundscheck(False)
    def top(self) -> int:
        best, highest = 0, self.scores[0]
        for c in range(1, self.classes.count):
            if self.ties(c, best):
                best = c if self.classes.precedes(c, best) else best
                highest = self.scores[best]
            else:
                best = max(best, c * cython.cast(cython.Py_ssize_t, self.scores[c] > highest))
                highest = max(highest, self.scores[c])
        return best

    @cython.boundscheck(False)
    def ties(self, c: int, other: int) -> bool:
        """Equal but for rounding, which differs with the order that a score was summed in."""
        gap = fabs(self.scores[c] - self.scores[other])
        return gap < 1e-7 and gap < 1e-13 * (1 + fabs(self.scores[other]))

    def learn(self, y: Any, w: float) -> None:
        c = self.classes.find(y)
        if c < 0:
            self.classes.check_new([y])
        if w == 0:
            return
        if self.row.unknown:
            self.fields.check_room(self.new_fields())
        self.train(c, w)
        if self.half_life > 0:
            self.advance()
        if c < 0:
            c = self.classes.add(y)
            self.resize()
        self.add_row(c, w * self.unit)
        self.classes.update(c, w * self.unit)
        self.examples += 1

    def unlearn(self, y: Any, w: float, age: int) -> None:
        c = self.classes.find(y)
        if self.half_life > 0 and age >= self.clock > 0:
            raise BadInput(f"age is {age}: give the number of records learned since this one")
        if w == 0:
            return
        weight = w * self.unit_at(self.clock - age)
        left = remainder(self.classes.weights.get(c), weight) if c >= 0 else -1.0
        if left < 0:
            raise never_learned(f"class {show(y)} does not hold a weight of {w:g}")
        if weight > 1e-100 * w * self.unit:  # Otherwise it has faded to nothing already.
            self.remove_row(c, weight, left == 0)
            self.classes.remove(c, weight)
            if left == 0:
                self.drop_class(c)
            else:
                self.untrain(c, weight / self.unit)
        self.examples = max(self.examples - 1, 0)

    def advance(self) -> None:
        if self.unit > 1e30:
            self.classes.fade(1 / self.unit)
            self.fade(1 / self.unit)
            self.epoch = self.clock
        self.clock += 1
        self.unit = self.unit_at(self.clock)

    def unit_at(self, clock: int) -> float:
        return exp2((clock - self.epoch) / self.half_life) if self.half_life > 0 else 1.0

    def merge(self, other: Core) -> None:
        """Add a core that has the same settings and that no one else is using."""
        factor = self.unit / other.unit
        with self.lock:
            self.fields.check_room(other.fields.names)
            classes = self.classes.merge(other.classes, factor)
            self.merge_fields(other.fields.names)
            fields = [self.fields.find(name) for name in other.fields.names]
            self.resize()
            self.merge_statistics(other, fields, classes, factor)
            self.examples += other.examples

    def knows_category(self, field: Any, text: str) -> bool:
        return False

    def given_fields(self) -> list[Any]:
        """Those that came in records, and were not worked out from them."""
        return list(self.fields.names)

    def merge_fields(self, names: list[Any]) -> None:
        self.fields.extend(names)

    def shares(self, chosen: int, rival: int) -> dict[Any, float]:
        """Each term's part in the row's log odds of two classes."""
        shares: dict[Any, float] = {}
        for term in range(self.prepare()):
            self.score_term(term)
            name = self.term_name(term)
            share = 0.0
            if self.scores[chosen] != self.scores[rival]:
                share = self.scores[chosen] - self.scores[rival]
            shares[name] = shares.get(name, 0.0) + share
        return shares

    def state(self) -> State:
        """The caller holds the lock."""
        return {
            "examples": self.examples,
            "clock": self.clock,
            "epoch": self.epoch,
            "classes": self.classes.state(),
            "fields": list(self.fields.names),
            **self.statistics(),
        }

    def __reduce__(self) -> tuple[Any, ...]:
        with self.lock:
            return type(self), (self.settings,), self.state()

    def __setstate__(self, state: State) -> None:
        """Fill a core that is still empty."""
        self.examples, self.clock, self.epoch = state["examples"], state["clock"], state["epoch"]
        if self.examples < 0 or not 0 <= self.clock - self.epoch <= 102 * self.half_life:
            raise BadInput("the stored counts of records are out of range")
        self.unit = self.unit_at(self.clock)
        self.classes.restore(state["classes"])
        self.fields.check_room(state["fields"])
        self.fields.append(list(state["fields"]))
        self.resize()
        self.restore_statistics(state)

    # Each model supplies `read`, and the rest.

    def read_row(self, table: Table, i: int) -> None:
        """For a model that takes each number as it is."""
        if table.has_objects:
            self.read_mixed(table, i)
        elif table.sparse:
            self.read_sparse(table, i)
        elif 0 <= i < table.count:
            self.read_dense(table, i)
        else:
            raise IndexError(i)

    def read_mixed(self, table: Table, i: int) -> None:
        self.start_row(table.width)
        size = 0
        for column in range(table.width):
            value = self.row.number(table.names[column], table.cell(i, column))
            size += self.take_cell(table, column, table.slots[column], value, size)
        self.row.size = size

    @cython.boundscheck(False)
    def read_dense(self, table: Table, i: int) -> None:
        """Most rows have no gap and no new column, and are only copied."""
        self.start_row(table.width)
        row, size, gaps = self.row, table.width, 0
        for column in range(size):
            row.slots[column] = table.slots[column]
            gaps |= table.slots[column] < 0
        for column in range(size):
            row.values[column] = table.dense[i, column]
            gaps |= row.values[column] != row.values[column]
        if gaps:
            size = 0
            for column in range(table.width):
                size += self.take_cell(table, column, row.slots[column], row.values[column], size)
        row.size = size

    def read_sparse(self, table: Table, i: int) -> None:
        self.start_row(table.starts[i + 1] - table.starts[i])
        size = 0
        for entry in range(table.starts[i], table.starts[i + 1]):
            column = table.columns[entry]
            size += self.take_cell(table, column, table.slots[column], table.values[entry], size)
        self.row.size = size

    def start_row(self, size: int) -> None:
        self.row.clear()
        while self.row.room < size:
            self.row.grow()

    @cython.boundscheck(False)
    def take_cell(self, table: Table, column: int, slot: int, value: float, place: int) -> bool:
        """Put a cell at this place in the row. False if it is missing, or its column is new."""
        if value != value:
            return False
        if slot < 0:
            slot = self.look_up_column(table, column, value)
        self.row.slots[place] = slot
        self.row.values[place] = value
        return slot >= 0

    def look_up_column(self, table: Table, column: int, value: float) -> int:
        slot = self.slot_of(table, column)
        table.slots[column] = slot
        if slot < 0:
            self.row.unknown.append((table.names[column], value))
        return slot

    def slot_of(self, table: Table, column: int) -> int:
        """The slot of a batch's column, or -1."""
        return self.fields.find(table.names[column])

    def check_numbers(self, table: Table) -> None:
        table.check(self.row)

    def check_columns(self, table: Table) -> None:
        """Refuse a batch of numbers whose columns cannot all be learned."""
        self.fields.check_room(table.names)

    def prepare(self) -> int:
        """Get ready to score the row. Returns the number of terms in its log likelihood."""
        return self.row.size

    def add_evidence(self, start: int, stop: int) -> None:
        """Add these terms of the log likelihood to each class's score."""
        raise NotImplementedError

    def term_name(self, term: int) -> Any:
        raise NotImplementedError

    def new_fields(self) -> list[Any]:
        """The row's field names that `fields` would have to make room for."""
        return []

    def train(self, c: int, w: float) -> None:
        """Meet the row's class, -1 if it is new, while the model is still as it was."""

    def untrain(self, c: int, w: float) -> None:
        """Undo `train`, now that the row is out of the counts."""

    def add_row(self, c: int, weight: float) -> None:
        """Count the row. This cannot fail, and comes before the class's own weight changes."""
        raise NotImplementedError

    def remove_row(self, c: int, weight: float, last: bool) -> None:
        """Take the row out, or refuse and change nothing. `last` means that the class goes too."""
        raise NotImplementedError

    def resize(self) -> None:
        """Make room for the classes and fields that there are now."""
        self.scores = grown(self.scores, self.classes.count)
        self.probabilities = grown(self.probabilities, self.classes.count)

    def drop_class(self, c: int) -> None:
        raise NotImplementedError

    def fade(self, factor: float) -> None:
        raise NotImplementedError

    def merge_statistics(
        self, other: Any, fields: list[int], classes: list[int], factor: float
    ) -> None:
        """Add `other`'s statistics times `factor`. The lists say where its indices are here."""
        raise NotImplementedError

    def statistics(self) -> State:
        raise NotImplementedError

    def restore_statistics(self, state: State) -> None:
        raise NotImplementedError

    def describe(self) -> dict[str, Any]:
        raise NotImplementedError


def never_learned(reason: str) -> BadInput:
    return BadInput(
        f"cannot unlearn this record, because {reason}: "
        "give the fields, label, weight and age that it was learned with"
    )
