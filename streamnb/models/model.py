"""The interface of every model: a river classifier over a compiled core."""

from __future__ import annotations

import collections
import copy
import math
from typing import Any, ClassVar, Self

import cython
import numpy as np
from river.base import Classifier

from ..errors import BadInput, show
from ..stats.arrays import State, view
from ..stats.keys import distinct_names, sort_key
from . import answers, frames
from .batch import Rows, Wanted, learn_rows, score_rows
from .core import Core
from .explanation import Explanation, explain
from .settings import Priors, checked_half_life, checked_priors, whole_age

if not cython.compiled:
    from .core import row_weight


class Model(Classifier):
    """A refused call raises `BadInput` and changes nothing. Threads may share a model."""

    kind: ClassVar[str]
    core: Core
    priors: Priors
    half_life: float | None

    def __init__(
        self, core_type: type[Core], priors: Priors, half_life: float | None, **settings: Any
    ) -> None:
        settings.update(priors=checked_priors(priors), half_life=checked_half_life(half_life))
        vars(self).update(copy.deepcopy(settings), core=core_type(settings))

    def __setattr__(self, name: str, value: Any) -> None:
        if "core" in vars(self) and name in self.core.settings:
            raise AttributeError(f"{name} is fixed when a model is built: build a new one")
        object.__setattr__(self, name, value)

    def learn_one(self, x: Any, y: Any, w: float = 1.0) -> None:
        """Learn that the record `x` is of class `y`, as if it came `w` times."""
        core = core_of(self)
        with core.lock:
            core.read(x)
            core.learn(y, row_weight(w))

    def unlearn_one(self, x: Any, y: Any, w: float = 1.0, age: int = 0) -> None:
        """Undo a `learn_one`. Under a half-life, `age` is how many were learned after it."""
        core = core_of(self)
        with core.lock:
            core.read(x)
            core.unlearn(y, row_weight(w), whole_age(age))

    def predict_one(self, x: Any) -> Any:  # type: ignore[override]
        """The likeliest class, or None before anything is learned."""
        core = core_of(self)
        with core.lock:
            core.read(x)
            best = core.rank()
            return core.classes.labels[best] if best >= 0 else None

    def predict_proba_one(self, x: Any) -> dict[Any, float]:  # type: ignore[override]
        """Each class's probability. Empty before anything is learned."""
        core = core_of(self)
        with core.lock:
            core.read(x)
            core.predict()
            return core.named_probabilities()

    def joint_log_likelihood(self, x: Any) -> dict[Any, float]:
        """log P(class) + log P(x | class), for each class."""
        core = core_of(self)
        with core.lock:
            core.read(x)
            if core.classes.count == 0:
                return {}
            core.score()
            total = core.classes.log_prior_total()
            labels = core.classes.labels
            return {labels[c]: core.scores[c] - total for c in range(core.classes.count)}

    def explain_one(self, x: Any, label: Any = None, versus: Any = None) -> Explanation:
        """Why `label` rather than `versus`: by default, the prediction and its closest rival."""
        return explain(self.core, x, label, versus)

    def learn_many(self, X: Any, y: Any, w: Any = None) -> None:
        """Learn the rows in order. If one is refused, none is learned."""
        rows = frames.to_rows(X, self._reads)
        labels = frames.per_row(y, "y", len(rows))
        learn_rows(self.core, rows, labels, view(frames.row_weights(w, len(rows))))

    def predict_many(self, X: Any) -> Any:
        """Each row's likeliest class: a series for a frame, else an array."""
        labels, best, _ = score_rows(self.core, self._rows_to_predict(X), "best")
        return answers.like_column(X, answers.label_array(labels or [None])[best])

    def predict_proba_many(self, X: Any) -> Any:
        """A column for each of `classes_`: a frame for a frame, else an array."""
        return self._table(X, "probabilities")

    def joint_log_likelihood_many(self, X: Any) -> Any:
        """`joint_log_likelihood` of each row, laid out like `predict_proba_many`."""
        return self._table(X, "log likelihoods")

    def _rows_to_predict(self, X: Any) -> Rows:
        rows = frames.to_rows(X, self._reads)
        if len(rows):
            frames.check_naming(X, self.core.first_name())
        return rows

    def _table(self, X: Any, wanted: Wanted) -> Any:
        labels, _, table = score_rows(self.core, self._rows_to_predict(X), wanted)
        ordered = sorted(labels, key=sort_key)
        if ordered != labels:
            table = np.take(table, [labels.index(label) for label in ordered], axis=1)
        return answers.like_table(X, table, ordered)

    def merge(self, other: Self) -> Self:
        """Add what another model has learned to this one, and return this one."""
        if not isinstance(other, Model) or other.kind != self.kind:
            raise BadInput(
                f"cannot merge {type(other).__name__} into {type(self).__name__}: "
                "give a model of the same kind"
            )
        for name, ours in self.core.settings.items():
            if other.core.settings[name] != ours:
                raise BadInput(
                    f"cannot merge, because {name} is {show(ours)} in this model and "
                    f"{show(other.core.settings[name])} in the other: build both alike"
                )
        self.core.merge(copy.copy(other.core))
        return self

    @property
    def classes_(self) -> list[Any]:
        """The labels, sorted."""
        return sorted(self.core.classes.labels, key=sort_key)

    @property
    def class_counts(self) -> collections.Counter[Any]:
        """A copy of each class's weight, as it has faded."""
        core = core_of(self)
        counts: collections.Counter[Any] = collections.Counter()
        with core.lock:
            for c, label in enumerate(core.classes.labels):
                counts[label] = core.classes.weights.get(c) / core.unit  # type: ignore[assignment]
        return counts

    def p_class(self, c: Any) -> float:
        """The prior probability of a class."""
        core = core_of(self)
        with core.lock:
            index = core.classes.find(c)
            if index < 0:
                return 0.0
            return math.exp(core.classes.log_prior[index] - core.classes.log_prior_total())

    def describe(self) -> dict[str, Any]:
        """What the model has learned, as plain data."""
        counts = self.class_counts
        classes = {
            name: {"weight": counts[label], "prior": self.p_class(label)}
            for name, label in zip(distinct_names(list(counts)), counts, strict=True)
        }
        core = core_of(self)
        with core.lock:
            return {"classes": classes, **core.describe()}

    def to_state(self) -> State:
        """A copy of the settings and of all that was learned, as plain values and arrays."""
        settings = copy.deepcopy(self.core.settings)
        return {"kind": self.kind, "settings": settings, "learned": self.core.state()}

    @property
    def _reads(self) -> frames.Reads:
        return "records"

    @property
    def _multiclass(self) -> bool:
        return True


def core_of(model: Model) -> Core:
    """Tells the compiler the core's type, so that calls on it are C calls."""
    return model.core
