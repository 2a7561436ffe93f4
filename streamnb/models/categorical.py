"""log P(x | c) = Σ log P(x[f] | f, c): the value's smoothed share of c's records that had f"""

from __future__ import annotations

from typing import Any

import cython
import numpy as np

from ..errors import BadInput, show
from ..stats.arrays import grown, integers, used, view
from ..stats.keys import is_missing
from .count_model import CountModel
from .frames import Reads
from .matrix import Matrix
from .multinomial import MultinomialCore
from .settings import Priors
from .smoothing import Method, smoothing_settings

if not cython.compiled:
    from ..stats.hashing import key_of, mixed, whole_key
    from ..stats.vocabulary import spelled
    from .row import as_dict


class CategoricalNB(CountModel):
    """Naive Bayes for fields that each take one of a set of values.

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
        settings = smoothing_settings(smoothing, alpha)
        CountModel.__init__(self, CategoricalCore, priors, half_life, **settings)

    def p_feature_given_class(self, f: Any, v: Any, c: Any) -> float:
        """The smoothed P(field `f` is `v` | class `c`)."""
        return self.core.chance((f, v), c)

    @property
    def _reads(self) -> Reads:
        return "codes"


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
            if type(value) is str or type(value) is int or not is_missing(value):
                key = category_key(name, value, self.seeds[f] if f >= 0 else seed_of(name))
                slot = self.vocabulary.find(key)
                if slot >= 0:
                    self.row.push(slot, 1.0)
                else:
                    self.row.unknown.append(((name, value), 1.0))

    def slot_of(self, name: Any) -> int:
        return self.fields.find(name)

    def check_columns(self, matrix: Matrix) -> None:
        self.fields.check_room(matrix.names)
        for name in matrix.names:
            seed_of(name)

    def adopt_columns(self) -> None:
        """The row holds fields and their codes. Put the codes' slots in their place."""
        row = self.row
        if row.unknown:
            row.unknown = [((name, int(code)), 1.0) for name, code in row.unknown]
        size, row.size = row.size, 0
        for i in range(size):
            f = row.slots[i]
            code = cython.cast(cython.longlong, row.values[i])
            slot = self.vocabulary.find(whole_key(code, self.seeds[f]))
            if slot >= 0:
                row.slots[row.size] = slot
                row.values[row.size] = 1.0
                row.size += 1
            else:
                row.unknown.append(((self.fields.names[f], code), 1.0))

    def as_tokens(self, matrix: Matrix) -> Matrix | None:
        cells = matrix.count * matrix.width
        if cells < 10_000 + 2 * self.vocabulary.count:
            return None
        from scipy.sparse import csr_array

        slots = integers(cells, dtype=np.longlong)
        starts = integers(matrix.count + 1, dtype=np.longlong)
        size = 0
        for i in range(matrix.count):
            matrix.fill(i, self.row)
            self.adopt_columns()
            for entry in range(self.row.size):
                slots[size + entry] = self.row.slots[entry]
            size += self.row.size
            starts[i + 1] = size
        entries = np.ones(size), used(slots, size), np.asarray(starts)
        shape = matrix.count, self.vocabulary.count
        tokens = Matrix(csr_array(entries, shape), range(self.vocabulary.count))
        tokens.slots = view(np.arange(self.vocabulary.count, dtype=np.int32))
        return tokens

    def prepare(self) -> int:
        self.row.sort(self.vocabulary.count)
        return MultinomialCore.prepare(self)

    def key_for(self, name: Any) -> int:
        return category_key(name[0], name[1], seed_of(name[0]))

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
