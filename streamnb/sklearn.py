"""Any streamnb model as a scikit-learn classifier."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils import check_array
    from sklearn.utils.multiclass import unique_labels
    from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data
except ModuleNotFoundError as missing:
    raise ModuleNotFoundError(
        "streamnb.sklearn needs scikit-learn: pip install 'streamnb[sklearn]'"
    ) from missing

from .errors import BadInput, show
from .models import Model, NaiveBayes
from .models.batch.inputs import NUMERIC_KINDS, check_order, is_array, is_frame
from .models.complement import ComplementNB
from .models.counts.model import CountModel
from .models.multinomial import MultinomialNB

__all__ = ["Classifier", "expected_failed_checks"]


class BadType(BadInput, TypeError):
    """A refusal that scikit-learn's own estimators raise as a TypeError."""


class Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A streamnb model for pipelines, cross-validation and searches.

    Parameters
    ----------
    model
        Gives the kind and the settings, and never learns itself. By default, `NaiveBayes()`.

    Attributes
    ----------
    model_
        The model that has learned.
    classes_
        The sorted labels, in the order of the columns of `predict_proba`.

    Examples
    --------
    >>> from streamnb import MultinomialNB
    >>> classifier = Classifier(MultinomialNB()).fit(["win cash", "some lunch"], ["spam", "ham"])
    >>> classifier.predict(["cash"]).tolist()
    ['spam']
    """

    def __init__(self, model: Model | None = None) -> None:
        self.model = model

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        tags.input_tags.string = tags.input_tags.dict = isinstance(self._template, NaiveBayes)
        tags.input_tags.positive_only = isinstance(self.model, MultinomialNB | ComplementNB)
        # scikit-learn's bar is set on normal blobs, which are neither counts nor categories.
        tags.classifier_tags.poor_score = isinstance(self.model, CountModel)
        return tags

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters by name.

        Parameters
        ----------
        deep
            Whether to add the model's settings, as `model__alpha` and the like.

        Examples
        --------
        >>> Classifier(MultinomialNB(alpha=2)).get_params()["model__alpha"]
        2.0
        """
        params: dict[str, Any] = super().get_params(deep=False)
        if deep and isinstance(self._template, Model):
            params |= {f"model__{name}": v for name, v in self._template._get_params().items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Change parameters. A model's settings are fixed, so changing one builds a new model.

        Parameters
        ----------
        params
            New values for names that `get_params` lists.

        Examples
        --------
        >>> Classifier(MultinomialNB()).set_params(model__alpha=2).model.alpha
        2.0
        """
        model = params.pop("model", self.model)
        if params:
            current = Classifier(model).get_params()
            for name in params.keys() - current.keys():
                raise BadInput(f"there is no parameter {show(name)}: choose from {list(current)}")
            changed = {
                name.removeprefix("model__"): value
                for name, value in params.items()
                if value is not current[name]
            }
            if changed:
                model = (model or NaiveBayes()).clone(changed)
        self.model = model
        return self

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Forget everything, and learn these rows in order.

        Parameters
        ----------
        X
            The rows: an array, a data frame, a sparse matrix, or a list of records or texts.
        y
            Each row's class.
        sample_weight
            Each row's weight. By default, 1.

        Examples
        --------
        >>> Classifier().fit([{"size": 1}, {"size": 9}], ["small", "large"]).classes_.tolist()
        ['large', 'small']
        """
        return self._learn(X, y, None, sample_weight, afresh=True)

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Learn more rows. New classes may come at any time.

        Parameters
        ----------
        X, y, sample_weight
            As for `fit`.
        classes
            Labels that get a column even before they come. If given, it must hold all of `y`.

        Examples
        --------
        >>> Classifier().partial_fit([[1]], ["a"], classes=["a", "b"]).predict_proba([[1]])
        array([[1., 0.]])
        """
        return self._learn(X, y, classes, sample_weight, afresh=not hasattr(self, "model_"))

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Each row's probabilities, with a column for each of `classes_`.

        Parameters
        ----------
        X
            The rows, as for `fit`.

        Examples
        --------
        >>> classifier = Classifier(MultinomialNB()).fit(["cash", "lunch"], ["spam", "ham"])
        >>> classifier.predict_proba(["cash"]).round(3)
        array([[0.333, 0.667]])
        """
        check_is_fitted(self, "model_")
        X = self._named(X, reset=False)
        with self._in_scikit_learns_words(X):
            return self._widened(self.model_.predict_proba_many(X), 0.0)

    def predict_log_proba(self, X: Any) -> NDArray[np.float64]:
        """The log of `predict_proba`, finite also where a probability is too small for a float.

        Parameters
        ----------
        X
            The rows, as for `fit`.

        Examples
        --------
        >>> classifier = Classifier(MultinomialNB()).fit(["cash", "lunch"], ["spam", "ham"])
        >>> classifier.predict_log_proba([{"cash": 2000}]).round()
        array([[-1386.,     0.]])
        """
        check_is_fitted(self, "model_")
        X = self._named(X, reset=False)
        with np.errstate(divide="ignore", invalid="ignore"), self._in_scikit_learns_words(X):
            logs = np.log(np.asarray(self.model_.predict_proba_many(X)))
            is_tiny = logs < -700
            if is_tiny.any():
                joint = np.asarray(self.model_.joint_log_likelihood_many(X))
                exact = joint - joint.max(axis=1, keepdims=True) + logs.max(axis=1, keepdims=True)
                logs = np.where(is_tiny & (exact < -700), exact, logs)
        return self._widened(logs, -np.inf)

    def predict(self, X: Any) -> NDArray[Any]:
        """Each row's likeliest class.

        Parameters
        ----------
        X
            The rows, as for `fit`.

        Examples
        --------
        >>> Classifier().fit([[1], [2], [8], [9]], [0, 0, 1, 1]).predict([[9]])
        array([1])
        """
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    @property
    def _template(self) -> Model:
        return NaiveBayes() if self.model is None else self.model

    @contextlib.contextmanager
    def _in_scikit_learns_words(self, X: Any) -> Iterator[None]:
        """Add what scikit-learn says of a refused array, since its tools look for those words."""
        try:
            yield
        except BadInput as refusal:
            kind = getattr(getattr(X, "dtype", None), "kind", "")
            if kind in [*NUMERIC_KINDS, "O"]:
                try:
                    check_array(
                        X,
                        accept_sparse=True,
                        ensure_all_finite=False,
                        ensure_non_negative=self.__sklearn_tags__().input_tags.positive_only,
                    )
                except TypeError as theirs:
                    raise BadType(f"{refusal}. {theirs}") from None
                except ValueError as theirs:
                    if kind != "O":  # Otherwise it objects to text, which a model may read.
                        raise BadInput(f"{refusal}. {theirs}") from None
            raise

    def _widened(self, known: Any, unlearned: float) -> NDArray[np.float64]:
        """With a column also for each class that was declared and has not come yet."""
        table = np.full((len(known), len(self.classes_)), unlearned)
        table[:, np.searchsorted(self.classes_, self.model_.classes_)] = known
        return table

    def _learn(self, X: Any, y: Any, classes: Any, weights: Any, afresh: bool) -> Self:
        check_order(X, y, "y")
        check_order(X, weights, "sample_weight")
        X, y = unwrapped(X), column_or_1d(y, warn=True)
        if afresh and 0 in getattr(X, "shape", ()):
            check_array(X, accept_sparse=True, dtype=None)
        if classes is not None and not np.isin(y, classes).all():
            stray = y[~np.isin(y, classes)][0]
            raise BadInput(
                f"the label {show(stray)} is not in classes: add it, or leave classes out"
            )
        earlier = [] if afresh else [self.classes_]
        labels = unique_labels(y, *earlier, *([] if classes is None else [classes]))
        model: Model = self._template.clone() if afresh else self.model_
        X = self._named(X, reset=afresh)
        with self._in_scikit_learns_words(X):
            model.learn_many(X, y, weights)
        if not model.classes_:
            raise BadInput("every sample weight is zero: give at least one row some weight")
        self.model_: Model = model
        self.classes_: NDArray[Any] = labels
        return self

    def _named(self, X: Any, reset: bool) -> Any:
        """scikit-learn matches a table's columns by position, and a model by name."""
        X = unwrapped(X)
        if reset:
            self._learned_table = is_table(X)
            self.__dict__.pop("feature_names_in_", None)
        if not (self._learned_table and is_table(X)):
            return X
        validate_data(self, X, reset=reset, skip_check_array=True)
        if hasattr(self, "feature_names_in_") and not is_frame(X):
            rows = X.toarray() if hasattr(X, "toarray") else X
            return [dict(zip(self.feature_names_in_, row, strict=True)) for row in rows]
        if not hasattr(self, "feature_names_in_") and is_frame(X):
            return np.asarray(X)
        return X


def expected_failed_checks(classifier: Classifier) -> dict[str, str]:
    """The checks of scikit-learn's `check_estimator` that do not apply, each with its reason.

    Parameters
    ----------
    classifier
        The estimator that is to be checked.

    Examples
    --------
    >>> expected_failed_checks(Classifier(MultinomialNB()))
    {}
    """
    model = classifier._template
    if not isinstance(model, NaiveBayes) and model.half_life is None:
        return {}
    reason = "what this model learns depends on the order of the rows, which the check shuffles"
    return {f"check_sample_weight_equivalence_on_{x}_data": reason for x in ("dense", "sparse")}


def unwrapped(X: Any) -> Any:
    """scikit-learn takes anything that numpy can turn into an array."""
    return np.asarray(X) if hasattr(X, "__array__") and not hasattr(X, "shape") else X


def is_table(X: Any) -> bool:
    return is_frame(X) or is_array(X)
