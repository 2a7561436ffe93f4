"""Every tuned constant of `NaiveBayes`. Changing one changes the learning rule, not the format.

The values were chosen on the tuning streams of `make bench-quality`. Each comment says what it
is for, and so what goes wrong when it is far off.
"""

from math import inf
from typing import NamedTuple


class Weighting(NamedTuple):
    """How a view's weight is learned: where it starts, how low it may go, and its step.

    Each mistake also pulls it back toward its start, by this share of the way.
    """

    first: float
    least: float
    step: float
    pull: float = 0.0


# A field's views start at about 0.5 together, since fields repeat each other. A weight may go below
# zero, to correct for a field that it overlaps.
PRESENCE_WEIGHT = Weighting(0.5, -1.5, 0.35)
NORMAL_WEIGHT = Weighting(0.12, -1.5, 0.35)
HISTOGRAM_WEIGHT = Weighting(0.55, -1.5, 0.35)
CATEGORY_WEIGHT = Weighting(0.6, -1.5, 0.35)
TAIL_WEIGHT = Weighting(0.7, 0.0, 0.35)  # Near 1, since a tail is too rare to teach its weight.
NOVELTY_WEIGHT = Weighting(1.0, 0.0, 0.35)  # At 1 it takes repeats out of the prior exactly.
# A sum over a whole text is large, so it starts low and steps little.
TEXT_WEIGHT = Weighting(0.03, 0.0, 0.01)
DAMPED_TEXT_WEIGHT = Weighting(0.5, 0.0, 0.05)
DERIVED_WEIGHT = 0.3  # Of those first weights, for a field that the model derives from others.
DERIVED_CHANCE = 0.03  # And of its chance in the trees: there are dozens, and much alike.
SORTED_RECORDS = 200  # With no class back after so many, the file is sorted. No entity is sooner.
# Says nothing until it has proved useful, so a stored model predicts as before it had the view.
UNPROVEN_WEIGHT = Weighting(0.0, -inf, 0.35)
# Even classes say nothing of this weight. With no pull, it would keep what the first records did.
CLASS_SIZE_WEIGHT = Weighting(0.0, -inf, 0.35, 0.002)
# The second mix starts as the naive sum. A correction must earn its weight, or trees that grew on a
# file sorted by class would spoil it.
NAIVE_WEIGHT = Weighting(1.0, 0.0, 0.3)
CORRECTION_WEIGHT = Weighting(0.0, 0.0, 0.5)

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
# takes about thirty records to claim 0.99.
TRUST_RECORDS, TRUST_COST = 40.0, 3.0
CURVE_PULL = 0.15  # Records that draw a class's variance toward the field's, so that none is 0.
# A bin is a tail if a class holds half of it, with this many records and this many times its share.
TAIL_RECORDS, TAIL_LIFT = 3.0, 10.0

# Text
FULL_REPEATS = 3.0  # Copies of a text whose tokens count in full. 5,000 then count as about 25.
STRANGE_WORDS = 24  # A text is padded if it has this many more unknown words than known ones.

# Weights of tokens, and of pairs of values
TOKEN_STEP, PAIR_STEP = 1.3, 0.8  # AdaGrad's. A pair comes more often, so it can go more slowly.
HASHED_WEIGHTS = 2**21  # In a table, 8 MB. A quarter of it costs 77 classes no accuracy.
TOKEN_ROWS, PAIR_ROWS = 2**18, 2**16  # More would only make two classes miss the cache.
MOST_PAIRS = 48  # All pairs of ten fields. Of more, those that are nearest in order.
SMALL_WHOLE = 32.0  # A whole number below this is a grade or a code, and is paired like a category.
SMALL_ERROR = 0.002  # A class that is off by less is not stepped, which spares most of many.


class Averaging(NamedTuple):
    """A mixer predicts with each weight's average over the latest `1 / haste` of its mistakes.

    `decay`, for each mistake, makes AdaGrad's steps follow the last few hundred or thousand.
    """

    haste: float
    decay: float


# Unaveraged, the mean probability wanders by half. The few weights of the second mix settle sooner.
FIRST_MIX, SECOND_MIX = Averaging(2.0, 0.005), Averaging(3.0, 0.003)
REMEMBERED_MISTAKES = 10_000.0  # The average never spans more, so it follows an endless stream.
SETTLING_MISTAKES = 200.0  # Before these it spans less, as the weights are still on their way.
SQUARES_FLOOR = 8.0  # Keeps the first steps small, when one record is all there is to go by.
RETURN_RATE = 0.03  # Of the way back to its average that a weight goes when a record is unlearned.
JOINT_SHARE = 0.5  # Of the views' error that is the whole model's, so they leave trees their part.
WEIGHT_MEMORY = 10_000.0  # Records whose mean weight is the unit of a step: more than a batch.

# Runs of one label
RUN_CREDIT = 10.0  # Records that a class may train ahead for each time that it comes back.
SAVED_CREDIT = 10.0  # The most that it earns by waiting for others: the start of a batch.
MOST_CREDIT = 64.0  # Runs up to this long pass in a stream of many runs, where they are real.
LEAST_CREDIT = 2.0  # What a class may hold that never comes in runs, so that its first batch waits.
RUN_ALLOWANCE = 2.0  # Otherwise, this many times its longest run, since runs vary much.
RUN_KEEP = 0.99  # For each of its runs, so that one batch is forgotten after a few hundred.
RATE_RECORDS, RATE_KEEP = 500.0, 0.7  # A class's rate spans this many of it, or three batches.
QUEUED_RECORDS = 512  # Of one class: enough to bridge the time between two batches.
QUEUED_NUMBERS = 2**21  # In all queues, 16 MB.

# Trees
TREES = 10  # Eight lose 1% more, twelve gain nothing sure, and each costs time in every record.
TREE_FIELDS = 256  # The trees read the first fields only, so a record's cost has a bound.
LEAVES = 1024  # Of a tree. Twice as many gain under 1%.
LEAF_CELLS = 2**21  # Leaves times classes in all trees, 32 MB.
DEPTH = 36  # A timestamp would otherwise grow one endless branch.
CANDIDATES = 5  # Splits that a leaf tries. More cost time, and gain nothing.
SPLIT_RECORDS = 5.0  # A leaf splits as soon as it has had these, if they are not of one class.
ENOUGH_RECORDS = 32.0  # More add nothing to a candidate's moments but time.
SPLIT_PULL = 0.2  # Records that draw a side's variance toward the leaf's, as one record has none.
INHERITED_RECORDS = 4.0  # A child's counts are a guess, which its own records should soon outweigh.
PARENT_RECORDS = 0.5  # Of the parent's mix in each child, so that no class is ruled out.
COUNT_KEEP = 0.999  # A leaf's counts span enough of its records to see a rare class.
QUICK_KEEP, SLOW_KEEP = 0.95, 0.99  # Its errors span 20 records in half the trees, 100 in half.
ERROR_PULL = 0.15  # Added to a leaf's curvature, so that one surprise moves it by 7 at most.
RECENT_RECORDS = 2.0  # A leaf's visit by a class counts half after this many more of that class.
RECENT_FLOOR = 0.02  # Visits older than about 100 records of the class say little.

# The nearest records
KEPT_RECORDS = 1024  # Of each class, a power of two. A quarter makes 26 classes err 13% more.
KEPT_NUMBERS = 2**21  # In all classes, 16 MB.
NUMBER_DISTANCE = 9.0  # The most that one number adds, in variances, so an outlier hides no match.
CATEGORY_DISTANCE = 2.0  # What two values of a category add: as much as two random numbers do.
SPREAD_RECORDS = 256.0  # Pairs of records that a field's variance within a class is taken from.
SPREAD_GROWTH = 100.0  # The most that one pair counts, in variances.
LEAST_ADVANTAGE = 0.001  # Nats credited to any field, as some matter only beside others.
NEAR, FAR = 0.01, 2.0  # Mean distances below and above which nothing more is learned.

# Which fields the trees split on
PROOF, FULL_PROOF = 2.0, 5.0  # Standard errors by which a field's evidence must beat chance.
SPLIT_PROOF = 4.0  # The same for its splits. It is higher, since all trees see the same records.
SPLIT_GAIN = 10.0  # The most that one split's chi-square counts, so that no one leaf decides.
DOUBT_RECORDS = 100.0  # After these, a field that has proved nothing has half the benefit of doubt.
UNPROVEN_GAIN = 0.2  # What its split's gain counts for, or noise would win many a leaf by luck.
FIRST_WEEDING = 128  # Records by which the strong fields have proved themselves.
TOP_SPLITS = 24  # A tree's first splits, which nearly every record passes through.
WEEDED_GAP = 0.2  # By how much their mean proof must fall short: a fifth of them on noise.
EXPLORED = 0.05  # Share of the candidates that are drawn from all fields alike.
RELEVANCE_KEEP = 0.999  # So a field that starts or ceases to matter is noticed.
EARLY_RECORDS, SAMPLED = 512, 8  # After the first records, one in eight is enough to judge fields.

# Drift
ALARM = 8.0  # Nats of loss beyond a guess's that start a challenger. A false one costs only time.
SECOND_ALARM = 12.0  # The same to replace one that leads, where a false one costs what it learned.
ALARM_MARGIN = 0.1  # Nats forgiven for each record, so that unpredictable labels raise no alarm.
KEPT_SKILL = 0.4  # Of its usual edge over guessing. A model that keeps less is in trouble.
USUAL_RECORDS = 200.0  # Over which that edge is measured: longer than an alarm takes.
SURPRISE = 3.0  # The most nats that one record counts for, in the alarm or in the contest.
COUNTED_RUN = 3  # Records of one label in a row that may favour the challenger, as a batch would.
WINNING_LEAD, MOST_LEAD = 10.0, 45.0  # Nats: more than one run can give, and soon lost again.
HANDICAP = 0.02  # Nats a record, so that a challenger which is no better leaves the old model be.
SETTLING_RECORDS = 200  # A challenger raises no alarm before it has had time to beat a guess.
LOSING_LEAD = -15.0  # Ends a contest that a false alarm began, usually within 200 records.
CONTEST_RECORDS = 5000  # The old model is kept this long, so that wrong labels can be taken back.
UNSEEN_CLASS = 0.1  # Records credited to a class that has not come since the change.

# History
SAMPLED_VALUES = 256  # Of a field, to judge it by. The share that returns is then known within 6%.
MANY_VALUES = 64  # With fewer, the category view and the trees learn each value well enough.
RETURNED_SHARE = 0.25  # Of the values, that came again. A few repeats of a unique id stay below it.
VISITS_EACH = 2.5  # For the mean value. Before that, few records would have a history.
RANGES = 8  # Of whole numbers, whose popularity is compared to tell a quantity from an id.
ORDERED_SHARE = 0.15  # Of the spread in popularity. Chance explains 3%, and a quantity's hump more.
CROWDED = 0.3  # Of their range, if it holds half the values. Ids need 0.5, and prices about 0.2.
REST = 7  # A field that is no entity is left alone for this many times as long as it was watched.
LONGEST_REST = 100_000  # Records, so that a field that changes is still noticed.
HABIT_EVENTS = 100.0  # An entity's moments span about so many, and so follow a change of habit.
OUTLIER = 3.0  # Deviations at which a value is cut before it is counted, so that none blinds.
HABIT_PULL = 0.2  # Records that draw an entity's spread toward the typical one, so that none is 0.
RECENT_KEEP = 0.7  # Of a short memory at each of the entity's records: it spans about three.
ONSET_KEEP, SPELL_KEEP = 0.5, 0.9  # Of its two memories of labels: for the start, and for a spell.
LABELS_HELD = 12  # Cover three quarters of the slow memory, in 48 bytes.
FEW_CLASSES = 4  # Each gets its own two numbers. With more, the leading labels are categories.
LABEL_PULL = 4.0  # Records that draw an entity's lasting rate toward everyone's.
IMPROBABLE_RUN = 12.0  # Other labels that a run of one should have met. Chance: 1 in 160,000.
PROMPT_EVENTS = 32  # While fewer await a label, hardly any is overtaken by one of its own entity.
