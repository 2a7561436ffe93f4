"""Adds what is known of a record's entities and dates to it, as fields like any other.

An event is observed when it comes, which feeds the moments and the pace. Its label may come much
later. The model then learns from the `Context` as it was, and not from what has happened since.
"""

from __future__ import annotations

from typing import Any

import cython
import numpy as np

from ....errors import BadInput
from ....stats.arrays import State, fill, floats, grown, integers, stored, used
from ....stats.keys import sort_key
from ...classes import Classes
from ..record import Record
from ..tuning import (
    FEW_CLASSES,
    HABIT_EVENTS,
    IMPROBABLE_RUN,
    ONSET_KEEP,
    PROMPT_EVENTS,
    SPELL_KEEP,
)
from .calendar import Calendar
from .context import Context, code_of
from .entities import Entities
from .names import LATEST, LEADING, derived
from .roles import Roles

if not cython.compiled:
    from math import nan

    from ..record import NO_CATEGORY
    from .calendar import hour_of, weekday_of
    from .context import MISSING
    from .entities import EVENTS, SERIAL_MASK, class_of
    from .habits import (
        add_number,
        add_time,
        as_counted,
        lasting_rate,
        leading_class,
        pace,
        rate,
        recent_pace,
        recent_surprise,
        surprise,
    )

    HOUR, WEEKDAY, IS_LATE, FIRST_ENTITY = range(4)
    SERIAL, GAP, BURST, FIRST_NUMBER = range(4)

# An earlier time counts from some start of the user's own, and has no hour of the day.
FIRST_DATE = 1e8


class History:
    """`context` has three values for the event, then `stride` values for each entity field.

    Those are the event's serial, two of pace, two for each number, and from `first_label` on the
    labels. `typical` holds each number's usual distance from its entity's mean, and its weight.
    """

    def __init__(self, settings: dict[str, Any], classes: Classes) -> None:
        self.classes = classes
        self.calendar = Calendar(settings["fields"] or {})
        self.roles = Roles(settings["fields"] or {})
        self.entities = Entities(settings["max_entities"])
        self.typical = floats(1, 1, 2)
        self.keys = integers(1, dtype=np.ulonglong)
        self.context = Context([derived("hour")])
        self.unlabelled = self.run_class = self.run_length = 0
        self.is_shown = True
        self.recalled: bytes | None = None
        self.time = self.local_time = nan
        self.is_derived = self.is_observed = False
        self.lay_out()

    def lay_out(self) -> None:
        """For the entity fields, numbers and classes that there are now."""
        roles, labels = self.roles, self.classes.labels
        # One class's rate follows from the others', so the one that sorts first has none.
        in_order = sorted(range(len(labels)), key=[sort_key(each) for each in labels].__getitem__)
        is_few = self.classes.count <= FEW_CLASSES
        self.rated = in_order[1:] if is_few else []
        self.label_codes = [] if is_few else [code_of(str(label)) for label in labels]
        self.labels_by_code = dict(zip(self.label_codes, map(str, labels), strict=False))
        details = [
            f"{labels[c]}, {span}" for c in self.rated for span in ("latest", "longer", "all")
        ]
        details = details if is_few else [LATEST, LEADING, "its share"]
        names = [derived("hour"), derived("weekday"), derived("labels come late")]
        for w in roles.entities:
            entity = roles.watched.names[w]
            names.append(derived(str(entity), "serial"))
            names += [derived(f"{entity}'s pace", span) for span in ("", "recent")]
            for n in roles.numbers:
                words = f"{roles.watched.names[n]}, for this {entity}"
                names += [derived(words), derived(words, "recent")]
            names += [derived(f"{entity}'s recent labels", detail) for detail in details]
        self.first_label = FIRST_NUMBER + 2 * len(roles.numbers)
        self.stride = self.first_label + len(details)
        packed, self.context = self.context.pack(), Context(names)
        self.context.unpack(packed)
        self.typical = grown(self.typical, len(roles.entities), len(roles.numbers))
        self.keys = grown(self.keys, len(roles.entities))
        self.calendar.leave_out(self.entity_fields())
        self.class_count = self.classes.count
        self.entities.reserve(1, len(roles.numbers))

    def start(self) -> bool:
        """A record has been read. True if the last one came with more than its fields."""
        had_more = self.recalled is not None or self.time == self.time or not self.is_shown
        self.recalled, self.is_shown = None, True
        self.is_derived = self.is_observed = False
        self.time = self.local_time = nan
        return had_more

    def derive(self, record: Record) -> None:
        self.is_derived = True
        record.drop_derived()
        self.calendar.read(record)
        if self.roles.entities:
            self.locate(record)
        if self.recalled is not None:
            self.context.unpack(self.recalled)
        else:
            self.context.clear()
            if self.local_time > FIRST_DATE:
                self.context.put(HOUR, hour_of(self.local_time))
                self.context.put(WEEKDAY, weekday_of(self.local_time))
            if self.unlabelled > PROMPT_EVENTS and self.roles.entities:
                self.context.put(IS_LATE, 1.0)
            for e in range(len(self.roles.entities)):
                slot = self.slot_of(e)
                if (
                    slot >= 0
                    and self.entities.links[slot, EVENTS] > 1
                    and not self.is_in_sorted_run()
                ):
                    self.describe_entity(record, e, slot)
        self.add_context(record)

    def locate(self, record: Record) -> None:
        self.roles.locate(record)
        for e in range(len(self.roles.entities)):
            self.keys[e] = self.roles.key(record, self.roles.entities[e])

    def slot_of(self, e: int) -> int:
        return self.entities.keys.find(self.keys[e]) if self.keys[e] else -1

    def now(self) -> float:
        return self.time if self.time == self.time else self.calendar.latest

    def forget_context(self) -> None:
        """What an event was learned with is unknown unless it was kept, so that part stays in."""
        if self.recalled is None:
            self.recalled = b""

    def describe_entity(self, record: Record, e: int, slot: int) -> None:
        context, entities, first = self.context, self.entities, FIRST_ENTITY + e * self.stride
        context.put(first + GAP, pace(entities, slot, self.now()))
        context.put(first + BURST, recent_pace(entities, slot, self.now()))
        for n in range(len(self.roles.numbers)):
            value = self.roles.amount(record, n)
            if value == value:
                place = first + FIRST_NUMBER + 2 * n
                context.put(place, surprise(entities, slot, n, value, self.typical[e, n, 0]))
                context.put(place + 1, recent_surprise(entities, slot, n))
        latest, place = class_of(entities.labels[slot, 0]), first + self.first_label
        if latest >= 0 and self.label_codes:
            leader = leading_class(entities, slot, SPELL_KEEP)
            context.values[place] = self.label_codes[latest]
            context.values[place + 1] = self.label_codes[leader]
            context.put(place + 2, rate(entities, slot, leader, SPELL_KEEP))
        else:  # With no label yet too, or having any would seem to mean the class that comes first.
            for i in range(len(self.rated)):
                c = cython.cast(cython.Py_ssize_t, self.rated[i])
                context.put(place + 3 * i, rate(entities, slot, c, ONSET_KEEP))
                context.put(place + 3 * i + 1, rate(entities, slot, c, SPELL_KEEP))
                if context.values[IS_LATE] != MISSING:
                    context.put(place + 3 * i + 2, lasting_rate(entities, slot, c, self.classes))

    def is_in_sorted_run(self) -> bool:
        """In a file sorted by class, an entity's recent past only says which block this is."""
        if self.run_length <= IMPROBABLE_RUN:
            return False
        weights = self.classes.weights
        return (
            self.run_length * (1 - weights.get(self.run_class) / weights.total()) > IMPROBABLE_RUN
        )

    def add_context(self, record: Record) -> None:
        context = self.context
        for i in range(context.size if self.is_shown else 0):
            part = (i - FIRST_ENTITY) % self.stride if i >= FIRST_ENTITY else GAP
            if part == SERIAL or i == IS_LATE:
                continue
            if context.values[i] == MISSING:
                if context.size > FIRST_ENTITY:  # A gap keeps the later ones in their positions.
                    record.add(context.names[i], None)
            elif self.label_codes and 0 <= part - self.first_label < 2:
                record.add(context.names[i], self.labels_by_code.get(context.values[i]))
            else:
                record.add_number(context.names[i], context.number(i))
        # An entity's counts as a category would hold, by the time that its label comes, the labels
        # that came in between, and so seem to know more than they ever do in time.
        if context.values[IS_LATE] != MISSING:
            for e in range(len(self.roles.entities)):
                position = self.roles.position_of_entity(e)
                if position >= 0:
                    record.marks[position] = NO_CATEGORY

    def observe(self, record: Record) -> None:
        """After `derive`: count the event, whose context stays as it is but for its serials."""
        self.is_derived = self.is_observed = True
        self.unlabelled += 1
        if not self.roles.entities:
            self.roles.locate(record)
        if self.roles.observe(record):
            self.lay_out()
            self.locate(record)
        entities = self.entities
        for e in range(len(self.roles.entities)):
            if self.keys[e] == 0:
                continue
            slot = entities.visit(self.keys[e])
            add_time(entities, slot, self.now())
            self.context.values[FIRST_ENTITY + e * self.stride] = entities.count_event(slot)
            for n in range(len(self.roles.numbers)):
                value = self.roles.amount(record, n)
                if value == value:
                    self.add_distance(
                        e, n, add_number(entities, slot, n, value, self.typical[e, n, 0])
                    )

    def add_distance(self, e: int, n: int, distance: float) -> None:
        if distance == distance:
            weight = self.typical[e, n, 1] = min(self.typical[e, n, 1] + 1, 10 * HABIT_EVENTS)
            self.typical[e, n, 0] += (distance - self.typical[e, n, 0]) / weight

    def learn(self, record: Record, c: int) -> None:
        if not self.is_observed:
            self.observe(record)
        self.unlabelled = max(self.unlabelled - 1, 0)
        # Late labels may come in batches, and are kept in their events' order all the same.
        is_run = c == self.run_class and self.unlabelled <= PROMPT_EVENTS
        self.run_class, self.run_length = c, self.run_length + 1 if is_run else 1
        for e in range(len(self.roles.entities)):
            slot = self.slot_of(e)
            serial = self.context.values[FIRST_ENTITY + e * self.stride]
            if slot >= 0 and serial >= 0:
                self.entities.add_label(slot, serial & SERIAL_MASK, c)

    def unlearn(self, record: Record, c: int) -> None:
        """An event that waited did happen, and loses only its label. Any other goes altogether."""
        self.unlabelled += self.is_observed
        entities = self.entities
        for e in range(len(self.roles.entities)):
            slot = self.slot_of(e)
            serial = self.context.values[FIRST_ENTITY + e * self.stride]
            if slot >= 0 and self.is_observed:
                if serial >= 0:
                    entities.remove_label(slot, serial, c)
            elif slot >= 0:
                entities.remove_label(slot, -1, c)
                for n in range(len(self.roles.numbers)):
                    value = self.roles.amount(record, n)
                    if value == value:
                        counted = as_counted(entities, slot, n, value, self.typical[e, n, 0])
                        entities.absorb(slot, n, -1.0, counted, 0.0)

    def drop_class(self, c: int) -> None:
        self.entities.drop_class(c)
        self.run_class = self.run_length = 0
        self.lay_out()

    def merge(self, other: History, classes: list[int]) -> None:
        numbers = self.roles.merge(other.roles)
        self.lay_out()
        self.unlabelled += other.unlabelled
        self.entities.merge(other.entities, numbers, classes)

    def entity_fields(self) -> list[Any]:
        return [self.roles.watched.names[w] for w in self.roles.entities]

    def state(self) -> State:
        shape = len(self.roles.entities), len(self.roles.numbers)
        return {
            "roles": self.roles.state(),
            "entities": self.entities.state(),
            "tallies": np.array([self.unlabelled, self.run_class, self.run_length], np.int64),
            "typical": used(self.typical, shape[0], shape[1]).copy(),
        }

    def restore(self, state: State) -> None:
        self.roles.restore(state["roles"])
        self.lay_out()
        self.entities.restore(state["entities"], self.classes.count)
        shape = len(self.roles.entities), len(self.roles.numbers), 2
        tallies = stored(state, "tallies", np.int64, (3,), 0, 2**60).tolist()
        self.unlabelled, self.run_class, self.run_length = tallies
        if self.run_length and self.run_class >= self.classes.count:
            raise BadInput("the stored run of labels is out of range")
        fill(self.typical, stored(state, "typical", np.float64, shape, 0, 1e120))
