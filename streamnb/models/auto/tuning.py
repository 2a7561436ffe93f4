"""Every tuned constant of `NaiveBayes`. Changing one changes the learning rule, not the format.

The values were chosen on the streams of `make bench-quality`. Each comment says what it is for,
and so what goes wrong when it is far off.
"""

from math import inf
from typing import NamedTuple


class Weighting(NamedTuple):
    """How a view's weight is learned: where it starts, how low it may go, and its step."""

    first: float
    least: float
    step: float


# A field's views start at about 0.5 together, since fields repeat each other. A weight may go below
# zero, to correct for a field that it overlaps.
PRESENCE_WEIGHT = Weighting(0.5, -1.5, 0.35)
NORMAL_WEIGHT = Weighting(0.2, -1.5, 0.35)
HISTOGRAM_WEIGHT = Weighting(0.35, -1.5, 0.35)
CATEGORY_WEIGHT = Weighting(0.6, -1.5, 0.35)
RECENT_WEIGHT = Weighting(0.15, -1.5, 0.35)
LATEST_WEIGHT = Weighting(0.05, -1.5, 0.35)
# A sum over a whole text is large, so it starts low and steps little.
TEXT_WEIGHT = Weighting(0.03, 0.0, 0.01)
DAMPED_TEXT_WEIGHT = Weighting(0.5, 0.0, 0.05)
# Says nothing until it has proved useful, so a stored model predicts as before it had the view.
UNPROVEN_WEIGHT = Weighting(0.0, -inf, 0.35)

# Evidence
VALUE_PULL = 6.0  # Records that draw a value's share of a class toward its share of all classes.
VALUE_FLOOR = 0.15  # Records added to each class, so that a value seen once rules none out.
TOKEN_FLOOR = 0.7  # The same for a token, in a class of the mean size.
RATE_PULL = 1.0  # Records that draw a class's Poisson rate toward the field's, so that none is 0.
HISTOGRAM_BINS = 32  # A power of two: enough for skew and several peaks, and quick to search.
TAIL_STEEPNESS = 0.2  # Gives tails like Student's t, so that an outlier is not decisive.
ANCHOR_SLACK = 0.1  # How far a field's variance may move before every class's curve is redrawn.
INDEPENDENT_TERMS = 16  # More than these mostly repeat each other, and are scaled down.
# After n records the best class leads by less than sqrt((n + TRUST_RECORDS) / TRUST_COST), which
# takes about ninety records to claim 0.99.
TRUST_RECORDS, TRUST_COST = 40.0, 6.0


class Memory(NamedTuple):
    """A bell curve's memory: the share that a class, and the field, keep at each of their records,
    and the records that draw a class's variance toward the field's, so that none is 0.
    """

    keep: float
    field_keep: float
    pull: float


WHOLE_MEMORY = Memory(1.0, 1.0, 0.15)
RECENT_MEMORY = Memory(0.977, 0.99, 0.5)  # Halves in 30 records of a class: a slow drift.
LATEST_MEMORY = Memory(0.5, 0.99, 0.1)  # Halves in one: a value that wanders.

# AdaGrad
SQUARES_FLOOR = 8.0  # Keeps the first steps small, when one record is all there is to go by.
SQUARES_DECAY = 0.005  # For each mistake, so that steps follow the last few hundred of them.
AVERAGE_RATE = 0.002  # A weight's long average spans more records than a run of wrong labels.
RETURN_RATE = 0.03  # Of the way back to that average, for each record that is unlearned.

# Runs of one label
CHANCE_RUN = 5.0  # A run up to this many times its expected length trains in full.
NEW_CLASS_SHARE = 0.5  # Of a record, credited to a class that is known only from this run.
EVEN_SLACK = 1000.0  # Records by which even classes may train ahead of each other: freely.
EARLY_SLACK, EARLY_RECORDS = 100.0, 4.0  # The same for a rare class whose share is not yet known.
AHEAD_DECAY = 0.9999  # Forgets a lead over 10,000 records, as the mix itself may change.
USUAL_RATE = 0.0005  # A class's usual scale, by which corrections step, spans 2,000 records.
