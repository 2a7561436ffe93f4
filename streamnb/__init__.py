"""A Naive Bayes classifier that learns while it serves."""

from .engine import Engine
from .errors import BadInput, StoreError, StreamnbError
from .models import COMPILED
from .models.auto import NaiveBayes
from .models.bernoulli import BernoulliNB
from .models.categorical import CategoricalNB
from .models.complement import ComplementNB
from .models.gaussian import GaussianNB
from .models.multinomial import MultinomialNB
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
