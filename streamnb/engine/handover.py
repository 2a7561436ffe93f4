"""What an engine asks of the model that it is given."""

from __future__ import annotations

from typing import Any

from ..errors import BadInput
from ..models import Model
from ..models.stepwise import steps_of
from .learner import name_of
from .values import without_point

# An engine does the work of these on the core, where an override would go unnoticed.
BYPASSED = ("learn_one", "unlearn_one", "predict_one", "predict_proba_one")


def take_over(model: Model) -> None:
    """Refuse a model whose overrides would be skipped, or give it the engine's rule for labels."""
    for method in BYPASSED:
        if method in vars(model) or getattr(type(model), method) is not getattr(Model, method):
            raise BadInput(
                f"{type(model).__name__} overrides {method}, which an engine never calls: give "
                "the engine one of streamnb's own models, and change records before it gets them"
            )
    steps_of(model).match_labels_by(identity_of_label)


def identity_of_label(label: Any) -> str:
    return without_point(name_of(label))
