"""A view is one way to turn a record into evidence. It is a `Part`, so it can keep statistics."""

from __future__ import annotations

from ....stats.weights import Weights
from ..description import Description
from ..evidence import Evidence
from ..field_counts import FieldCounts
from ..log_odds import LogOdds
from ..part import Part
from ..record import Record
from ..term_counts import TermCounts
from ..tuning import Weighting

NO_CHANNELS: dict[str, Weighting] = {}


class View(Part):
    """`channels` names the weights that the view gets for each field. Most views have one.

    `channel` is the number of the first. `class_weights`, `field_counts` and `term_counts` are
    shared by all views, which only read them.
    """

    channels = NO_CHANNELS

    def __init__(
        self,
        channel: int,
        class_weights: Weights,
        field_counts: FieldCounts,
        term_counts: TermCounts,
    ) -> None:
        self.channel = channel
        self.class_weights = class_weights
        self.field_counts = field_counts
        self.term_counts = term_counts
        self.set_up()

    def set_up(self) -> None:
        """Create the view's own statistics, empty."""

    def add_evidence(self, record: Record, evidence: Evidence, unit: float) -> None:
        """Open a term for each field that the view can say something of, and fill it."""
        raise NotImplementedError

    def explain(self, record: Record, odds: LogOdds, start: int, stop: int, unit: float) -> None:
        """Credit the view's terms, `start` to `stop`, to what the user knows: here, the fields."""
        for term in range(start, stop):
            odds.credit(odds.field_name(term), odds.share(term))

    def describe(self, description: Description) -> None:
        """Add what the view has learned, for people to read."""
