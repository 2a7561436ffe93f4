"""log P(x | c) = Σ log P(x[f] | f, c): the value's smoothed share of c's records that had f"""

from __future__ import annotations

from typing import Any

import cython
import numpy as np

from ..errors import BadInput, show
from ..stats.arrays import grown, integers
from ..stats.keys import is_missing
from .batch.table import Table
from .counts.model import CountModel
from .counts.smoothing import Method
from .multinomial import MultinomialCore
from .settings import Priors

if not cython.compiled:
    from ..stats.hashing import is_whole, key_of, mixed, whole_key
    from ..stats.vocabulary import spelled
    from .row import as_dict

SMALL_CODES = 32


class CategoricalNB(CountModel):
    """Naive Bayes for fields that each take one of a set of values.

    Parameters
    ----------
    alpha
        The strength of smoothing. Each method has a default of its own.
    smoothing
        "laplace", "jelinek-mercer", "dirichlet" or "absolute".
    priors
        "learned", "uniform", or a dict of each class's probability.
    half_life
        A record counts half after this many more are learned.

    Examples
    --------
    >>> model = CategoricalNB()
    >>> for sky, play in [("sunny", "yes"), ("sunny", "yes"), ("rainy", "no")]:
    ...     model.learn_one({"sky": sky}, play)
    >>> model.predict_one({"sky": "rainy"})
    'no'
    """

    kind = "categorical"

    def __init__(
        self,
        alpha: float | None = None,
        *,
        smoothing: Method = "laplace",
        priors: Priors = "learned",
        half_life: float | None = None,
    ) -> None:
        CountModel.__init__(self, CategoricalCore, priors, half_life, smoothing, alpha)

    def p_feature_given_class(self, f: Any, v: Any, c: Any) -> float:
        """The smoothed P(field `f` is `v` | class `c`)."""
        return self.core.chance((f, v), c)


class CategoricalCore(MultinomialCore):
    """Each field is a group of counts, and a name is a pair of a field and a value."""

    def __init__(self, settings: dict[str, Any]) -> None:
        self.seeds = integers(1, dtype=np.ulonglong)
        self.seeded = 0
        MultinomialCore.__init__(self, settings)

    def read(self, x: Any) -> None:
        self.row.clear()
        position = 0
        for name, value in as_dict(x).items():
            f = self.row.field_at(position, name, self.fields)
            position += 1  # noqa: SIM113
            self.take(f, name, value)

    def read_row(self, table: Table, i: int) -> None:
        self.start_row(table.width)
        if not table.has_code_slots:
            table.make_code_slots(SMALL_CODES)
        row = self.row
        for column in range(table.width):
            if table.has_objects and table.objects[column] is not None:
                self.take(
                    self.field_of(table, column), table.names[column], table.objects[column][i]
                )
                continue
            number = table.dense[i, column]
            code = cython.cast(cython.Py_ssize_t, number) if 0 <= number < SMALL_CODES else -1
            is_small = code == number and code >= 0
            if is_small and table.code_slots[column, code] > 0:
                row.slots[row.size] = table.code_slots[column, code] - 1
                row.values[row.size] = 1.0
                row.size += 1
            else:
                slot = self.take_number(table, column, number)
                if is_small:
                    table.code_slots[column, code] = slot + 1

    def field_of(self, table: Table, column: int) -> int:
        f: int = table.slots[column]
        if f < 0:
            f = self.fields.find(table.names[column])
            table.slots[column] = f
        return f

    def take_number(self, table: Table, column: int, number: float) -> int:
        """Returns the slot of a known code, which need not become an object, or else -1."""
        f, slot = self.field_of(table, column), -1
        if f >= 0 and is_whole(number):
            code = cython.cast(cython.longlong, number)
            slot = self.vocabulary.find(whole_key(code, self.seeds[f]))
        if slot >= 0:
            self.row.push(slot, 1.0)
        else:
            self.take(f, table.names[column], number)
        return slot

    def take(self, f: int, name: Any, value: Any) -> None:
        if type(value) is str or type(value) is int or not is_missing(value):
            key = category_key(name, value, self.seeds[f] if f >= 0 else seed_of(name))
            slot = self.vocabulary.find(key)
            if slot >= 0:
                self.row.push(slot, 1.0)
            else:
                self.row.unknown.append(((name, value), 1.0))

    def check_numbers(self, table: Table) -> None:
        """Any number is only a name."""

    def check_columns(self, table: Table) -> None:
        self.fields.check_room(table.names)
        for name in table.names:
            seed_of(name)

    def prepare(self) -> int:
        self.row.sort(self.vocabulary.count)
        return MultinomialCore.prepare(self)

    def key_for(self, name: Any) -> int:
        return category_key(name[0], name[1], seed_of(name[0]))

    def knows_category(self, field: Any, text: str) -> bool:
        return self.vocabulary.find(self.key_for((field, text))) >= 0

    def open_name(self, key: int, name: Any) -> int:
        return self.open_slot(key, spelled(name[1]), self.fields.find(name[0]))

    def group_count(self) -> int:
        return self.fields.count

    def term_name(self, term: int) -> Any:
        return self.fields.names[self.counts.group_of(self.row.slots[term])]

    def new_fields(self) -> list[Any]:
        return [name[0] for name, _ in self.row.unknown if self.fields.find(name[0]) < 0]

    def add_row(self, c: int, weight: float) -> None:
        if self.row.unknown and self.new_fields():
            self.fields.extend(self.new_fields())
            self.resize()
        MultinomialCore.add_row(self, c, weight)

    def resize(self) -> None:
        MultinomialCore.resize(self)
        self.seeds = grown(self.seeds, self.fields.count)
        for f in range(self.seeded, self.fields.count):
            self.seeds[f] = seed_of(self.fields.names[f])
        self.seeded = self.fields.count

    def shown(self, slot: int) -> str:
        return f"{self.fields.names[self.counts.group_of(slot)]} = {self.vocabulary.name(slot)}"


def seed_of(field: Any) -> int:
    return mixed(key_of(field, 0), 1)


def category_key(field: Any, value: Any, seed: int) -> int:
    try:
        return key_of(value, seed)
    except BadInput as refusal:
        raise BadInput(f"field {show(field)}: {refusal}") from None
