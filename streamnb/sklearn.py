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


class Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """`model` gives the kind and the settings. The one that has learned is `model_`.

    >>> from streamnb import MultinomialNB
    >>> classifier = Classifier(MultinomialNB()).fit(["win cash", "some lunch"], ["spam", "ham"])
    >>> classifier.predict(["cash"]).tolist()
    ['spam']
    """

    def __init__(self, model: Model | None = None) -> None:
        self.model = model

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        return self._learn(X, y, None, sample_weight, afresh=True)

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """New classes may come at any time. Those in `classes` get a column before they do."""
        return self._learn(X, y, classes, sample_weight, afresh=not hasattr(self, "model_"))

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        check_is_fitted(self, "model_")
        known = np.asarray(self.model_.predict_proba_many(self._named(X, reset=False)))
        table = np.zeros((len(known), len(self.classes_)))
        table[:, np.searchsorted(self.classes_, self.model_.classes_)] = known
        return table

    def predict(self, X: Any) -> NDArray[Any]:
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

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
        self.model_: Model = model
        self.classes_: NDArray[Any] = labels
        return self

    def _named(self, X: Any, reset: bool) -> Any:
        """scikit-learn matches columns by position, and a model by name."""
        validate_data(self, X, reset=reset, skip_check_array=True)
        if hasattr(self, "feature_names_in_") and not hasattr(X, "columns"):
            return [dict(zip(self.feature_names_in_, row, strict=True)) for row in X]
        if not hasattr(self, "feature_names_in_") and hasattr(X, "columns"):
            return np.asarray(X)
        return X
