"""A Naive Bayes classifier that learns while it serves."""

from .errors import BadInput, StreamnbError
from .models import COMPILED
from .models.gaussian import GaussianNB

__all__ = ["COMPILED", "BadInput", "GaussianNB", "StreamnbError"]
