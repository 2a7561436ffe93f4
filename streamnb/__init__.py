"""A Naive Bayes classifier that learns while it serves."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .engine import Engine
    from .errors import BadInput, StoreError, StreamnbError
    from .models import (
        COMPILED,
        BernoulliNB,
        CategoricalNB,
        ComplementNB,
        GaussianNB,
        MultinomialNB,
        NaiveBayes,
    )
    from .snapshot import load, save

__all__ = [
    "COMPILED",
    "BadInput",
    "BernoulliNB",
    "CategoricalNB",
    "ComplementNB",
    "Engine",
    "GaussianNB",
    "MultinomialNB",
    "NaiveBayes",
    "StoreError",
    "StreamnbError",
    "load",
    "save",
]

# A name loads when it is first used, so that the command line can prepare for numpy's import.
_HOMES = dict.fromkeys(__all__, "models") | {
    "Engine": "engine",
    "BadInput": "errors",
    "StoreError": "errors",
    "StreamnbError": "errors",
    "load": "snapshot",
    "save": "snapshot",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name in _HOMES.values():
            return importlib.import_module(f".{name}", __name__)
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        value = globals()[name] = getattr(__getattr__(_HOMES[name]), name)
        return value

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
