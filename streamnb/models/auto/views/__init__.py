"""The views of a record. To add one, write its file and name it here."""

from .category import CategoryView
from .class_size import ClassSizeView
from .histogram import HistogramView
from .normal import NormalView
from .novelty import NoveltyView
from .poisson import PoissonView
from .presence import PresenceView
from .text import TextView
from .view import View

# Those about the labels alone come last: they speak only where a field has spoken.
VIEWS: list[type[View]] = [
    PresenceView,
    NormalView,
    PoissonView,
    HistogramView,
    CategoryView,
    TextView,
    NoveltyView,
    ClassSizeView,
]
