"""The models, by the names that the command line and snapshots use."""

from __future__ import annotations

from ..errors import BadInput, show
from ..stats.arrays import State
from . import core
from .auto import NaiveBayes
from .bernoulli import BernoulliNB
from .categorical import CategoricalNB
from .complement import ComplementNB
from .explanation import Explanation
from .gaussian import GaussianNB
from .model import Model
from .multinomial import MultinomialNB

__all__ = [
    "COMPILED",
    "DEFAULT_MODEL",
    "MODELS",
    "BernoulliNB",
    "CategoricalNB",
    "ComplementNB",
    "Explanation",
    "GaussianNB",
    "Model",
    "MultinomialNB",
    "NaiveBayes",
    "from_state",
]

KINDS: list[type[Model]] = [
    NaiveBayes,
    GaussianNB,
    MultinomialNB,
    BernoulliNB,
    CategoricalNB,
    ComplementNB,
]
MODELS = {model.kind: model for model in KINDS}
DEFAULT_MODEL = "auto"
COMPILED = not core.__file__.endswith(".py")


def from_state(state: State) -> Model:
    """The model whose `to_state` gave this."""
    try:
        if state["kind"] not in MODELS:
            raise BadInput(f"the stored model is of an unknown kind, {show(state['kind'])}")
        model = MODELS[state["kind"]](**state["settings"])
        model.core.__setstate__(state["learned"])
    except (LookupError, TypeError, OverflowError, AttributeError) as error:
        raise BadInput(f"the stored model is not laid out as expected ({error!r})") from None
    return model
