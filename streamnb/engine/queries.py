"""A model's ways of asking, as an engine answers them: by its own settings and decisions."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ..errors import BadInput
from ..models import Model
from ..models.batch import answers
from ..models.batch.inputs import is_frame, only_row
from ..models.model import query_of, records_in
from .learner import name_of
from .outcome import PREDICTED, Outcome

Assess = Callable[[Any], Outcome]


def record_in(model: Model, x: Any) -> Any:
    return unframed(query_of(model, x))


def unframed(record: Any) -> Any:
    """A frame of one row, or a row of pandas, as a dict. Anything else as it is."""
    if is_frame(record):
        return only_row(record)
    return dict(record.items()) if hasattr(type(record), "iloc") else record


def predicted(outcome: Outcome) -> Outcome:
    if outcome.status is not PREDICTED:
        raise BadInput(outcome.reason or "the record has only an id and a label: add its fields")
    return outcome


def outcome_of(assess: Assess, model: Model, x: Any) -> Outcome:
    return predicted(assess(record_in(model, x)))


def outcomes_of(assess: Assess, model: Model, X: Any) -> Iterator[Outcome]:
    for row, record in enumerate(records_in(model, X)):
        try:
            yield outcome_of(assess, model, record)
        except BadInput as error:
            raise BadInput(f"row {row}: {error}") from None


def predictions(assess: Assess, model: Model, X: Any) -> Any:
    found = [outcome.prediction for outcome in outcomes_of(assess, model, X)]
    return answers.like_column(X, answers.label_array(found))


def probabilities(assess: Assess, model: Model, X: Any) -> Any:
    names = [name_of(label) for label in model.classes_]
    rows = []
    for outcome in outcomes_of(assess, model, X):
        scores = dict(zip(outcome.classes, outcome.scores, strict=True))
        rows.append([scores.get(name, np.nan) for name in names])
    return answers.like_table(X, np.array(rows, float).reshape(len(rows), len(names)), names)
