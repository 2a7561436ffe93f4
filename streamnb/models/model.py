"""The interface of every model: a river classifier over a compiled core."""

from __future__ import annotations

import collections
import copy
import math
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, Self

import cython
from river.base import Classifier

from ..errors import BadInput, show
from ..objects import as_fields, declared_names
from ..stats.arrays import State, view
from ..stats.keys import distinct_names, sort_key
from .batch import answers, inputs, naming
from .batch.steps import Rows, Wanted, learn_rows, score_rows
from .core import Core
from .explanation import Explanation, explain
from .settings import Priors, checked_half_life, checked_priors, whole_age

if not cython.compiled:
    from .stepwise import row_weight

DROPPED = {"unusable values": "unusable_values", "ends of long texts": "cut_texts"}


class Model(Classifier):
    """The methods that all models share. Threads may share a model.

    A refused call raises `BadInput` and changes nothing.

    Attributes
    ----------
    priors
        "learned", "uniform", or a dict of each class's probability.
    half_life
        How many records it takes for one's weight to halve, or None if nothing fades.

    Examples
    --------
    >>> from streamnb import MultinomialNB
    >>> model = MultinomialNB()
    >>> model.learn_many(["win cash", "some lunch"], ["spam", "ham"])
    >>> model.predict_one("cash"), model.classes_
    ('spam', ['ham', 'spam'])
    """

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
        """Learn one record.

        Parameters
        ----------
        x
            The record: a dict of fields, a frame of one row, or a text if the model reads text.
        y
            Its class: a string, a number, a boolean or a tuple.
        w
            Its weight. The record counts as if it came this many times.

        Examples
        --------
        >>> from streamnb import MultinomialNB
        >>> model = MultinomialNB()
        >>> model.learn_one("win cash", "spam", w=2)
        >>> model.class_counts
        Counter({'spam': 2.0})
        """
        core, x = core_of(self), record_of(x)
        with core.lock:
            core.read(x)
            core.learn(y, row_weight(w))

    def unlearn_one(self, x: Any, y: Any, w: float = 1.0, age: int = 0) -> None:
        """Undo a `learn_one`.

        Parameters
        ----------
        x, y, w
            The record, class and weight, as they were learned.
        age
            Under a half-life, how many records were learned after this one.

        Examples
        --------
        >>> from streamnb import MultinomialNB
        >>> model = MultinomialNB()
        >>> model.learn_many(["cash", "lunch"], ["spam", "ham"])
        >>> model.unlearn_one("cash", "spam")
        >>> model.classes_
        ['ham']
        """
        core, x = core_of(self), record_of(x)
        with core.lock:
            core.read(x)
            core.unlearn(y, row_weight(w), whole_age(age))

    def predict_one(self, x: Any, **kwargs: Any) -> Any:
        """The likeliest class, or None before anything is learned.

        Parameters
        ----------
        x
            The record: a dict of fields, a frame of one row, or a text if the model reads text.
        kwargs
            Ignored. river's wrappers pass theirs on to every classifier.

        Examples
        --------
        >>> from streamnb import MultinomialNB
        >>> model = MultinomialNB()
        >>> model.learn_many(["cash", "lunch"], ["spam", "ham"])
        >>> model.predict_one("cash")
        'spam'
        """
        core, x = core_of(self), query_of(self, x)
        with core.lock:
            core.read(x)
            best = core.rank()
            return core.classes.labels[best] if best >= 0 else None

    def predict_proba_one(self, x: Any, **kwargs: Any) -> dict[Any, float]:
        """Each class's probability. Empty before anything is learned.

        Parameters
        ----------
        x
            The record: a dict of fields, a frame of one row, or a text if the model reads text.
        kwargs
            Ignored. river's wrappers pass theirs on to every classifier.

        Examples
        --------
        >>> from streamnb import MultinomialNB
        >>> model = MultinomialNB()
        >>> model.learn_many(["cash", "lunch"], ["spam", "ham"])
        >>> round(model.predict_proba_one("cash")["spam"], 3)
        0.667
        """
        core, x = core_of(self), query_of(self, x)
        with core.lock:
            core.read(x)
            core.predict()
            return core.named_probabilities()

    def joint_log_likelihood(self, x: Any) -> dict[Any, float]:
        """log P(class) + log P(x | class), for each class.

        Parameters
        ----------
        x
            The record: a dict of fields, a frame of one row, or a text if the model reads text.

        Examples
        --------
        >>> from streamnb import MultinomialNB
        >>> model = MultinomialNB()
        >>> model.learn_many(["cash", "lunch"], ["spam", "ham"])
        >>> round(model.joint_log_likelihood("cash")["spam"], 3)  # log(1/2) + log(2/3)
        -1.099
        """
        core, x = core_of(self), query_of(self, x)
        with core.lock:
            core.read(x)
            if core.classes.count == 0:
                return {}
            core.score()
            total = core.classes.log_prior_total()
            labels = core.classes.labels
            return {labels[c]: core.scores[c] - total for c in range(core.classes.count)}

    def explain_one(self, x: Any, label: Any = None, versus: Any = None) -> Explanation:
        """Why one class rather than another, as each term's share of their log odds.

        Parameters
        ----------
        x
            The record: a dict of fields, a frame of one row, or a text if the model reads text.
        label
            The class to explain. By default, the prediction.
        versus
            The class to compare it with. By default, its closest rival.

        Examples
        --------
        >>> from streamnb import MultinomialNB
        >>> model = MultinomialNB()
        >>> model.learn_many(["cash", "lunch"], ["spam", "ham"])
        >>> why = model.explain_one("cash")
        >>> why.label, why.versus, round(why.shares["cash"], 3)
        ('spam', 'ham', 0.693)
        """
        core, x = core_of(self), query_of(self, x)
        with core.lock:
            core.read(x)
            return explain(core, label, versus)

    def learn_many(self, X: Any, y: Any, w: Any = None) -> None:
        """Learn the rows in order. If one is refused, none is learned.

        Parameters
        ----------
        X
            The rows: a list of records, an array, a data frame or a sparse matrix.
        y
            Each row's class.
        w
            One weight for all rows, or one for each. By default, 1.

        Examples
        --------
        >>> from streamnb import MultinomialNB
        >>> model = MultinomialNB()
        >>> model.learn_many(["cash", "lunch"], ["spam", "ham"], w=[1, 3])
        >>> model.class_counts
        Counter({'ham': 3.0, 'spam': 1.0})
        """
        self._learn_rows(X, y, w, False)

    def predict_learn_many(self, X: Any, y: Any, w: Any = None) -> Any:
        """`learn_many`, which returns each row's probabilities from just before it was learned.

        They are laid out like `predict_proba_many`. A class has 0 until its first row is learned.

        Parameters
        ----------
        X
            The rows: a list of records, an array, a data frame or a sparse matrix.
        y
            Each row's class.
        w
            One weight for all rows, or one for each. By default, 1.

        Examples
        --------
        >>> from streamnb import MultinomialNB
        >>> model = MultinomialNB()
        >>> model.predict_learn_many(["cash", "lunch", "cash"], ["spam", "ham", "spam"]).round(3)
        array([[0.   , 0.   ],
               [0.   , 1.   ],
               [0.333, 0.667]])
        """
        labels, table = self._learn_rows(X, y, w, True)
        return answers.like_table(X, table, labels)

    def _learn_rows(self, X: Any, y: Any, w: Any, predicts: bool) -> tuple[list[Any], Any]:
        inputs.check_order(X, y, "y")
        inputs.check_order(X, w, "w")
        rows = rows_of(X, self._reads)
        labels = inputs.per_row(y, "y", len(rows))
        weights = view(inputs.row_weights(w, len(rows)))
        return learn_rows(self.core, rows, labels, weights, predicts)

    def predict_many(self, X: Any) -> Any:
        """Each row's likeliest class: a series for a frame, else an array.

        Parameters
        ----------
        X
            The rows: a list of records, an array, a data frame or a sparse matrix.

        Examples
        --------
        >>> from streamnb import MultinomialNB
        >>> model = MultinomialNB()
        >>> model.learn_many(["cash", "lunch"], ["spam", "ham"])
        >>> model.predict_many(["lunch", "cash"]).tolist()
        ['ham', 'spam']
        """
        labels, best, _ = score_rows(self.core, self._rows_to_predict(X), "best")
        return answers.like_column(X, answers.label_array(labels or [None])[best])

    def predict_proba_many(self, X: Any) -> Any:
        """A column for each of `classes_`: a frame for a frame, else an array.

        Parameters
        ----------
        X
            The rows: a list of records, an array, a data frame or a sparse matrix.

        Examples
        --------
        >>> from streamnb import MultinomialNB
        >>> model = MultinomialNB()
        >>> model.learn_many(["cash", "lunch"], ["spam", "ham"])
        >>> model.predict_proba_many(["cash"]).round(3)
        array([[0.333, 0.667]])
        """
        return self._table(X, "probabilities")

    def joint_log_likelihood_many(self, X: Any) -> Any:
        """`joint_log_likelihood` of each row, laid out like `predict_proba_many`.

        Parameters
        ----------
        X
            The rows: a list of records, an array, a data frame or a sparse matrix.

        Examples
        --------
        >>> from streamnb import MultinomialNB
        >>> model = MultinomialNB()
        >>> model.learn_many(["cash", "lunch"], ["spam", "ham"])
        >>> model.joint_log_likelihood_many(["cash"]).round(3)
        array([[-1.792, -1.099]])
        """
        return self._table(X, "log likelihoods")

    def _rows_to_predict(self, X: Any) -> Rows:
        rows = rows_of(X, self._reads)
        if len(rows):
            self._check_names(X, rows)
        return rows

    def _check_names(self, X: Any, rows: Rows) -> None:
        """Refuse a batch that could only be answered with the prior."""
        core = core_of(self)
        with core.lock:
            known = self._known_names()
            if len(known) > 0:
                naming.check_array(X, known)
                given = self._given_names(X, rows)
                if given and not self._knows_any(given):
                    raise naming.mismatch(given, known)

    def _known_names(self) -> Sequence[Any]:
        return self.core.given_fields()

    def _given_names(self, X: Any, rows: Rows) -> Sequence[Any]:
        """The names of which the model should know at least one."""
        return naming.field_names(X, rows)

    def _knows_any(self, names: Sequence[Any]) -> bool:
        return naming.has_any_field(self.core.fields, names)

    def _table(self, X: Any, wanted: Wanted) -> Any:
        labels, _, table = score_rows(self.core, self._rows_to_predict(X), wanted)
        return answers.like_table(X, table, labels)

    def merge(self, other: Self) -> Self:
        """Add what another model has learned to this one, and return this one.

        Parameters
        ----------
        other
            A model of the same kind and settings. It does not change.

        Examples
        --------
        >>> from streamnb import MultinomialNB
        >>> model, other = MultinomialNB(), MultinomialNB()
        >>> model.learn_one("cash", "spam")
        >>> other.learn_one("lunch", "ham")
        >>> model.merge(other).classes_
        ['ham', 'spam']
        """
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

    def clone(
        self, new_params: dict[str, Any] | None = None, include_attributes: bool = False
    ) -> Self:
        """A new model of the same kind.

        Parameters
        ----------
        new_params
            The settings that are to differ from this model's.
        include_attributes
            Whether to copy what was learned. The settings must then stay as they are.

        Examples
        --------
        >>> from streamnb import MultinomialNB
        >>> MultinomialNB().clone({"alpha": 5}).alpha
        5.0
        """
        fresh = Classifier.clone(self, new_params)
        if not include_attributes:
            return fresh
        for name, ours in self.core.settings.items():
            if fresh.core.settings[name] != ours:
                raise BadInput(
                    f"cannot change {name} from {show(ours)} to {show(fresh.core.settings[name])} "
                    "in a copy of what was learned: leave out include_attributes, and learn again"
                )
        return Classifier.clone(self, new_params, True)

    @property
    def classes_(self) -> list[Any]:
        """The labels, sorted."""
        return sorted(self.core.classes.labels, key=sort_key)

    @property
    def examples(self) -> int:
        """How many records it has learned, whatever their weight."""
        return self.core.examples

    @property
    def settings(self) -> dict[str, Any]:
        """A copy of the arguments that it was built with."""
        return copy.deepcopy(self.core.settings)

    @property
    def field_names(self) -> list[Any]:
        """The fields that it uses. A model that counts tokens has none."""
        core = core_of(self)
        with core.lock:
            return core.given_fields()

    def knows(self, name: Any) -> bool:
        """Whether it has learned a field of this name or, if it counts tokens, this token.

        Parameters
        ----------
        name
            The field's name, or the token.

        Examples
        --------
        >>> from streamnb import MultinomialNB
        >>> model = MultinomialNB()
        >>> model.learn_one("cash", "spam")
        >>> model.knows("cash"), model.knows("lunch")
        (True, False)
        """
        core = core_of(self)
        with core.lock:
            return self._knows_any([name])

    def knows_category(self, field: Any, text: str) -> bool:
        """Whether it has learned this text as a whole value of this field.

        Parameters
        ----------
        field
            The field's name.
        text
            The value.

        Examples
        --------
        >>> from streamnb import NaiveBayes
        >>> model = NaiveBayes()
        >>> model.learn_one({"region": "NA"}, "late")
        >>> model.knows_category("region", "NA"), model.knows_category("region", "EU")
        (True, False)
        """
        with core_of(self).lock:
            return self.core.knows_category(field, text)

    @property
    def dropped(self) -> dict[str, int]:
        """How many values of each kind it passed over in learning, where others would refuse."""
        return {what: getattr(self.core, name, 0) for what, name in DROPPED.items()}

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
        """The prior probability of a class, or 0 if it was never learned.

        Parameters
        ----------
        c
            The class's label.

        Examples
        --------
        >>> from streamnb import MultinomialNB
        >>> model = MultinomialNB()
        >>> model.learn_many(["cash", "lunch"], ["spam", "ham"])
        >>> round(model.p_class("spam"), 3)
        0.5
        """
        core = core_of(self)
        with core.lock:
            index = core.classes.find(c)
            if index < 0:
                return 0.0
            return math.exp(core.classes.log_prior[index] - core.classes.log_prior_total())

    def describe(self) -> dict[str, Any]:
        """What the model has learned, as plain data.

        Examples
        --------
        >>> from streamnb import MultinomialNB
        >>> model = MultinomialNB()
        >>> model.learn_many(["cash", "lunch"], ["spam", "ham"])
        >>> model.describe()["vocabulary"]
        2
        """
        counts = self.class_counts
        classes = {
            name: {"weight": counts[label], "prior": self.p_class(label)}
            for name, label in zip(distinct_names(list(counts)), counts, strict=True)
        }
        core = core_of(self)
        with core.lock:
            return {"classes": classes, **core.describe()}

    def _repr_html_(self) -> str:
        from .display import model_html

        return model_html(type(self).__name__, self.examples, self.describe())

    def to_state(self) -> State:
        """A copy of the settings and of all that was learned, as plain values and arrays."""
        core = core_of(self)
        with core.lock:
            return state_of(self)

    @property
    def _reads(self) -> inputs.Reads:
        return "values"

    @property
    def _multiclass(self) -> bool:
        return True


def state_of(model: Model) -> State:
    """`to_state`, for a caller that holds the lock."""
    return {"kind": model.kind, "settings": model.settings, "learned": model.core.state()}


def record_of(x: Any) -> Any:
    if type(x) is dict or type(x) is str:
        return x
    x = as_fields(x)
    return inputs.only_row(x) if inputs.is_frame(x) else x


def rows_of(X: Any, reads: inputs.Reads) -> Rows:
    rows = inputs.to_rows(X, reads)
    if isinstance(rows, list):
        return [row if type(row) is dict else as_fields(row) for row in rows]
    return rows


def records_in(model: Model, X: Any) -> Iterable[Any]:
    """The rows of a batch that is to be predicted, one by one."""
    rows = rows_of(X, "values")
    if len(rows):
        model._check_names(X, rows)
    return rows if isinstance(rows, list) else map(rows.record, range(len(rows)))


def query_of(model: Model, x: Any) -> Any:
    record = record_of(x)
    if record is not x and declared_names(type(x)) is None:  # type: ignore[arg-type]
        model._check_names(x, inputs.to_rows(x, "values"))
    return record


def core_of(model: Model) -> Core:
    """Tells the compiler the core's type, so that calls on it are C calls."""
    return model.core
