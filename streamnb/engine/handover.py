"""What an engine asks of the model that it is given."""

from __future__ import annotations

from typing import Any

from ..errors import BadInput, show
from ..models import Model
from ..models.stepwise import steps_of
from .learner import name_of
from .settings import Settings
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


def classes_of(model: Model) -> list[str]:
    return sorted(map(name_of, model.classes_))


def check_classes(model: Model, named: dict[str, list[str | None]]) -> list[str]:
    """Refuses a misspelling of one of the model's classes, and returns the other unknown names."""
    classes = classes_of(model)
    spellings = {"".join(name.casefold().split()): name for name in classes}
    known, unknown = set(map(without_point, classes)), []
    for given_as, names in named.items():
        for name in names:
            if classes and name is not None and without_point(name) not in known:
                if meant := spellings.get("".join(name.casefold().split())):
                    raise BadInput(
                        f"{given_as} names {show(name)}, but the model's class is {show(meant)}: "
                        "spell it so"
                    )
                unknown.append(name)
    return unknown


def check_named_classes(model: Model, settings: Settings, before: Settings) -> None:
    """Only those that the settings name anew."""
    named: dict[str, list[str | None]] = {
        "thresholds": [name for name in settings.thresholds if name not in before.thresholds]
    }
    if settings.default_label != before.default_label:
        named["default_label"] = [settings.default_label]
    if any(named.values()):
        check_classes(model, named)


def identity_of_label(label: Any) -> str:
    return without_point(name_of(label))
