"""log P(x | c) = Σ -(x[f] - mean[f, c])² / (2 var[f, c]) - log(2π var[f, c]) / 2"""

from __future__ import annotations

import math
from typing import Any

import cython
import numpy as np

from ..errors import BadInput, show
from ..stats.arrays import State
from ..stats.keys import distinct_names
from ..stats.moments import Moments
from .batch.inputs import Reads
from .batch.table import Table
from .core import Core, never_learned
from .curves import Curves
from .model import Model
from .settings import Priors


class GaussianNB(Model):
    """Naive Bayes for numbers: each field is normal within each class.

    Parameters
    ----------
    priors
        "learned", "uniform", or a dict of each class's probability.
    half_life
        A record counts half after this many more are learned.

    Examples
    --------
    >>> model = GaussianNB()
    >>> for size, label in [(0, "small"), (2, "small"), (4, "large"), (6, "large")]:
    ...     model.learn_one({"size": size}, label)
    >>> round(model.predict_proba_one({"size": 4})["large"], 3)
    0.982
    """

    kind = "gaussian"

    def __init__(self, *, priors: Priors = "learned", half_life: float | None = None) -> None:
        Model.__init__(self, GaussianCore, priors, half_life)

    @property
    def _reads(self) -> Reads:
        return "dense"


class GaussianCore(Core):
    def __init__(self, settings: dict[str, Any]) -> None:
        Core.__init__(self, settings)
        self.moments = Moments()
        self.curves = Curves(self.moments, self.row)

    def read(self, x: Any) -> None:
        self.row.read_numbers(x, self.fields)

    def read_row(self, table: Table, i: int) -> None:
        Core.read_row(self, table, i)
        self.row.sort(self.fields.count)

    def add_evidence(self, start: int, stop: int) -> None:
        self.curves.add_log_densities(self.scores, start, stop)

    def term_name(self, term: int) -> Any:
        return self.fields.names[self.row.slots[term]]

    def new_fields(self) -> list[Any]:
        return [name for name, _ in self.row.unknown]

    def add_row(self, c: int, weight: float) -> None:
        if self.row.unknown:
            self.fields.extend(self.new_fields())
            self.moments.reserve(self.fields.count, self.classes.count)
            self.curves.reserve()
            for name, value in self.row.unknown:
                self.row.push(self.fields.find(name), value)
            self.row.unknown = []
            self.row.sort(self.fields.count)
        self.moments.update(self.row.slots, self.row.values, self.row.size, c, weight)
        self.curves.outdate(c)

    def remove_row(self, c: int, weight: float, last: bool) -> None:
        if self.row.unknown:
            raise never_learned(f"no record had field {show(self.row.unknown[0][0])}")
        for i in range(self.row.size):
            if not self.moments.can_remove(self.row.slots[i], c, self.row.values[i], weight):
                raise BadInput(
                    f"cannot unlearn field {show(self.term_name(i))} = {self.row.values[i]!r}: "
                    "it was not learned with this label, or lies so far from the class's other "
                    "values that they cannot be recovered. Learn the records again without it"
                )
        if last and np.count_nonzero(np.asarray(self.moments.weights)[c]) > self.row.size:
            raise never_learned("the last record of its class had other fields")
        for i in range(self.row.size):
            self.moments.remove(self.row.slots[i], c, self.row.values[i], weight)
        self.curves.outdate(c)

    def resize(self) -> None:
        Core.resize(self)
        self.moments.reserve(self.fields.count, self.classes.count)
        self.curves.outdate_all()

    def drop_class(self, c: int) -> None:
        self.moments.drop_class(c)
        self.curves.outdate_all()

    def fade(self, factor: float) -> None:
        self.moments.fade(factor)
        self.curves.outdate_all()

    def merge_statistics(
        self, other: GaussianCore, fields: list[int], classes: list[int], factor: float
    ) -> None:
        self.moments.merge(cython.cast(GaussianCore, other).moments, fields, classes, factor)

    def statistics(self) -> State:
        return {"moments": self.moments.state()}

    def restore_statistics(self, state: State) -> None:
        self.moments.restore(state["moments"], self.fields.count, self.classes.count)

    def describe(self) -> dict[str, Any]:
        names, labels = distinct_names(self.fields.names), distinct_names(self.classes.labels)
        fields: dict[str, Any] = {}
        for f in range(self.fields.count):
            curves = fields[names[f]] = {}
            for c in range(self.classes.count):
                if self.moments.weights[c, f] > 0:
                    curves[labels[c]] = {
                        "mean": self.moments.means[c, f],
                        "deviation": math.sqrt(self.moments.variance(f, c)),
                    }
        return {"fields": fields}
