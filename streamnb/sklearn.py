"""Any streamnb model as a scikit-learn classifier."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils.multiclass import unique_labels
    from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data
except ModuleNotFoundError as missing:
    raise ModuleNotFoundError(
        "streamnb.sklearn needs scikit-learn: pip install 'streamnb[sklearn]'"
    ) from missing

from .errors import BadInput, show
from .models import Model, NaiveBayes
from .models.frames import is_array


class Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """`model` gives the kind and the settings. The one that has learned is `model_`.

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
        return tags

    def set_params(self, **params: Any) -> Self:
        """A model's settings are fixed, so `model__alpha` and the like build a new one."""
        nested = {name: params.pop(name) for name in list(params) if name.startswith("model__")}
        super().set_params(**params)
        if nested:
            settings = {name.removeprefix("model__"): value for name, value in nested.items()}
            model = self.model or NaiveBayes()
            self.model = type(model)(**{**model.core.settings, **settings})
        return self

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        return self._learn(X, y, None, sample_weight, afresh=True)

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """New classes may come at any time. Those in `classes` get a column before they do."""
        return self._learn(X, y, classes, sample_weight, afresh=not hasattr(self, "model_"))

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        check_is_fitted(self, "model_")
        return self._widened(self.model_.predict_proba_many(self._named(X, reset=False)), 0.0)

    def predict_log_proba(self, X: Any) -> NDArray[np.float64]:
        """Finite also where a probability is too small for a float."""
        check_is_fitted(self, "model_")
        X = self._named(X, reset=False)
        with np.errstate(divide="ignore", invalid="ignore"):
            logs = np.log(np.asarray(self.model_.predict_proba_many(X)))
            is_tiny = logs < -700
            if is_tiny.any():
                joint = np.asarray(self.model_.joint_log_likelihood_many(X))
                exact = joint - joint.max(axis=1, keepdims=True) + logs.max(axis=1, keepdims=True)
                logs = np.where(is_tiny & (exact < -700), exact, logs)
        return self._widened(logs, -np.inf)

    def predict(self, X: Any) -> NDArray[Any]:
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def _widened(self, known: Any, unlearned: float) -> NDArray[np.float64]:
        """With a column also for each class that was declared and has not come yet."""
        table = np.full((len(known), len(self.classes_)), unlearned)
        table[:, np.searchsorted(self.classes_, self.model_.classes_)] = known
        return table

    def _learn(self, X: Any, y: Any, classes: Any, weights: Any, afresh: bool) -> Self:
        y = column_or_1d(y, warn=True)
        if classes is not None and not np.isin(y, classes).all():
            stray = y[~np.isin(y, classes)][0]
            raise BadInput(
                f"the label {show(stray)} is not in classes: add it, or leave classes out"
            )
        earlier = [] if afresh else [self.classes_]
        labels = unique_labels(y, *earlier, *([] if classes is None else [classes]))
        model: Model = (self.model or NaiveBayes()).clone() if afresh else self.model_
        model.learn_many(self._named(X, reset=afresh), y, weights)
        if not model.classes_:
            raise BadInput("every sample weight is zero: give at least one row some weight")
        self.model_: Model = model
        self.classes_: NDArray[Any] = labels
        return self

    def _named(self, X: Any, reset: bool) -> Any:
        """scikit-learn matches a table's columns by position, and a model by name."""
        if reset:
            self._learned_table = is_table(X)
            self.__dict__.pop("feature_names_in_", None)
        if not (self._learned_table and is_table(X)):
            return X
        validate_data(self, X, reset=reset, skip_check_array=True)
        if hasattr(self, "feature_names_in_") and not hasattr(X, "columns"):
            rows = X.toarray() if hasattr(X, "toarray") else X
            return [dict(zip(self.feature_names_in_, row, strict=True)) for row in rows]
        if not hasattr(self, "feature_names_in_") and hasattr(X, "columns"):
            return np.asarray(X)
        return X


def is_table(X: Any) -> bool:
    return hasattr(X, "columns") or is_array(X)
