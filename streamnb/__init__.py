"""A Naive Bayes classifier that learns while it serves."""

from .engine import Engine
from .errors import BadInput, StreamnbError
from .models import COMPILED
from .models.gaussian import GaussianNB
from .snapshot import load, save

__all__ = ["COMPILED", "BadInput", "Engine", "GaussianNB", "StreamnbError", "load", "save"]
