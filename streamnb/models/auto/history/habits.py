"""What is usual for an entity, and how far an event is from that.

surprise = (number - the entity's mean) / the entity's deviation
pace     = log (time since its last event) - the usual such log
rate(c)  = (1 - keep) Σ keep^k over its labels c, each k events before the latest label
"""

from __future__ import annotations

import cython

from ...classes import Classes
from ..tuning import HABIT_EVENTS, HABIT_PULL, LABEL_PULL, LABELS_HELD, OUTLIER, RECENT_KEEP
from .entities import Entities

if not cython.compiled:
    from math import fabs, log, nan, sqrt

    from .entities import (
        EVENTS,
        M2,
        MEAN,
        MOMENTS,
        PACE,
        RECENT,
        RECENT_GAP,
        TIME,
        USUAL_GAP,
        WEIGHT,
        class_of,
    )


def deviation(entities: Entities, slot: int, n: int, typical: float) -> float:
    """Of number `n`, drawn toward the one that is `typical` of entities. 0 before two values."""
    here = PACE + MOMENTS * n
    weight = entities.cells[slot, here + WEIGHT]
    if weight < 2:
        return 0.0
    m2 = entities.cells[slot, here + M2] + HABIT_PULL * typical * typical
    # A mean of few values is itself unsure.
    return sqrt(m2 / (weight - 1 + HABIT_PULL) * (1 + 1 / weight))


def surprise(entities: Entities, slot: int, n: int, value: float, typical: float) -> float:
    spread = deviation(entities, slot, n, typical)
    return (value - entities.cells[slot, PACE + MOMENTS * n + MEAN]) / spread if spread > 0 else nan


def recent_surprise(entities: Entities, slot: int, n: int) -> float:
    here = PACE + MOMENTS * n
    return entities.cells[slot, here + RECENT] if entities.cells[slot, here + WEIGHT] > 2 else nan


def as_counted(entities: Entities, slot: int, n: int, value: float, typical: float) -> float:
    """The value, cut to what may move the moments."""
    here = PACE + MOMENTS * n
    mean = entities.cells[slot, here + MEAN]
    if entities.cells[slot, here + WEIGHT] < 2:
        return value
    reach = OUTLIER * deviation(entities, slot, n, typical)
    reach = reach if reach > 0 else max(fabs(mean), 1.0)
    return min(max(value, mean - reach), mean + reach)


def add_number(entities: Entities, slot: int, n: int, value: float, typical: float) -> float:
    """Returns how far from the mean it was counted, or NaN while the mean is not to be trusted."""
    here = PACE + MOMENTS * n
    weight = entities.cells[slot, here + WEIGHT]
    if weight == 2:
        drop_wild_start(entities, slot, n, value, typical)
        weight = entities.cells[slot, here + WEIGHT]
    counted = as_counted(entities, slot, n, value, typical)
    distance = fabs(counted - entities.cells[slot, here + MEAN]) if weight > 2 else nan
    odd = surprise(entities, slot, n, counted, typical)
    if odd == odd:
        recent = entities.cells[slot, here + RECENT]
        entities.cells[slot, here + RECENT] = RECENT_KEEP * recent + (1 - RECENT_KEEP) * odd
    if weight >= HABIT_EVENTS:
        entities.cells[slot, here + WEIGHT] = HABIT_EVENTS - 1
        entities.cells[slot, here + M2] *= (HABIT_EVENTS - 1) / weight
    entities.absorb(slot, n, 1.0, counted, 0.0)
    return distance


def drop_wild_start(entities: Entities, slot: int, n: int, third: float, typical: float) -> None:
    """The first two values were counted uncut. The third shows if one of them was absurd."""
    here = PACE + MOMENTS * n
    mean, half = entities.cells[slot, here + MEAN], sqrt(entities.cells[slot, here + M2] / 2)
    near = mean + half if third > mean else mean - half
    if half > OUTLIER * max(fabs(third - near), fabs(third), typical):
        entities.cells[slot, here + WEIGHT] = 0.0
        entities.cells[slot, here + MEAN] = 0.0
        entities.cells[slot, here + M2] = 0.0


def log_gap(entities: Entities, slot: int, time: float) -> float:
    """Of the seconds since the entity's last event, or NaN."""
    last = entities.cells[slot, TIME]
    return log(1 + fabs(time - last)) if last != 0 and time == time else nan


def pace(entities: Entities, slot: int, time: float) -> float:
    return log_gap(entities, slot, time) - entities.cells[slot, USUAL_GAP]


def recent_pace(entities: Entities, slot: int, time: float) -> float:
    """Below 0 in a burst, this event included."""
    now = pace(entities, slot, time)
    return RECENT_KEEP * entities.cells[slot, RECENT_GAP] + (1 - RECENT_KEEP) * now


def add_time(entities: Entities, slot: int, time: float) -> None:
    """Before the event is counted."""
    gap = log_gap(entities, slot, time)
    if gap == gap:
        gaps = min(max(entities.links[slot, EVENTS], 1), HABIT_EVENTS)
        entities.cells[slot, RECENT_GAP] = recent_pace(entities, slot, time) if gaps > 1 else 0.0
        entities.cells[slot, USUAL_GAP] += pace(entities, slot, time) / gaps
    if time == time:
        entities.cells[slot, TIME] = time or 1e-300  # 0 stands for none.


def rate(entities: Entities, slot: int, c: int, keep: float) -> float:
    total, share = 0.0, 1 - keep
    age = entities.age(slot, entities.labels[slot, 0])
    for place in range(LABELS_HELD):
        entry = entities.labels[slot, place]
        if entry == 0:
            break
        skipped = min(entities.age(slot, entry) - age, LABELS_HELD)
        for _ in range(skipped):
            share *= keep
        age = entities.age(slot, entry)
        if class_of(entry) == c:
            total += share
    return total


def lasting_rate(entities: Entities, slot: int, c: int, classes: Classes) -> float:
    """The log of the class's share of all the entity's labels, over its share of everyone's."""
    total, share = 0.0, classes.weights.get(c) / classes.weights.total()
    for other in range(classes.count):
        total += entities.totals[slot, other]
    return log((entities.totals[slot, c] / share + LABEL_PULL) / (total + LABEL_PULL))


def leading_class(entities: Entities, slot: int, keep: float) -> int:
    leader, highest = -1, 0.0
    for place in range(LABELS_HELD):
        c = class_of(entities.labels[slot, place])
        if c >= 0 and c != leader:
            share = rate(entities, slot, c, keep)
            if share > highest:
                leader, highest = c, share
    return leader
