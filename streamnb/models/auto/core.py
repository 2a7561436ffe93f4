"""Reads records, gives their fields places, and hands them to the generation that should answer."""

from __future__ import annotations

from typing import Any

import cython
import numpy as np

from ...errors import show
from ...stats.arrays import State, fill, stored, used
from ...stats.keys import sort_key
from ..batch.table import Table
from ..core import PRIOR, Core, never_learned
from .contest import Contest
from .description import Description
from .generation import Generation
from .history.history import History
from .history.names import holds_label, in_full, is_derived, shares_in_words
from .parsed import KINDS, given_kind
from .record import Record
from .term_counts import TermCounts
from .turns import Turn, Turns, in_order

if not cython.compiled:
    from math import inf, nan

    from .parsed import AS_CATEGORY, BY_VALUE, IGNORED

FIELD_BUDGET = 4096


class AutoCore(Core):
    """`is_scored` says that the generations have scored `record` as they now are.

    It stays true from predicting a record to learning it, so that the work is done once.
    """

    def __init__(self, settings: dict[str, Any]) -> None:
        Core.__init__(self, settings)
        self.given_kinds = {name: KINDS[kind] for name, kind in (settings["fields"] or {}).items()}
        self.record = Record(self.fields)
        self.history = History(settings, self.classes)
        self.keeps_history = True
        self.turns = Turns()
        self.turn = nan
        self.records = 0
        self.contest = Contest(settings)
        self.is_scored = False
        self.unusable_values = self.cut_texts = self.dropped_fields = 0
        self.resize()

    @property
    def term_counts(self) -> TermCounts:
        return self.contest.current.term_counts

    def read(self, x: Any) -> None:
        self.record.read({"text": x} if isinstance(x, str) else x)
        self.start()

    def read_row(self, table: Table, i: int) -> None:
        self.record.read_row(table, i)
        self.start()

    def start(self) -> None:
        self.is_scored &= not self.history.start()
        self.turn = nan

    def defer(self, moment: float) -> None:
        self.turn = moment
        self.show_history(False)

    def show_history(self, is_shown: bool) -> None:
        self.history.is_shown = is_shown
        self.history.derive(self.record)
        self.look_up()

    def catch_up(self, moment: float, trains: bool) -> None:
        while self.first_turn <= moment and self.turns.count > 0:
            self.take_turn(self.turns.take_first(), trains)
            self.first_turn = self.turns.first_moment()

    def take_turn(self, turn: Turn, trains: bool) -> None:
        """Train on the record as if it were new: with it out of the counts meanwhile."""
        c = self.classes.find(turn.label)
        weight = turn.weight * self.unit_at(min(turn.clock, self.clock))
        if c < 0 or weight < 1e-100 * self.unit:
            return
        self.read(dict(zip(turn.names, turn.values, strict=True)))
        self.recall(turn.context, True)
        self.show_history(False)
        since = self.records - turn.serial
        holders = [each for each in self.contest.generations() if each.has_counted(since)]
        for generation in holders:
            cython.cast(Generation, generation).unlearn(self.record, c, weight, self.unit)
        self.show_history(True)
        if trains:
            self.train(c, turn.weight)
        self.admit_unknown()
        for generation in holders:
            cython.cast(Generation, generation).learn(self.record, c, weight, self.unit)
        self.is_scored = False

    def wait_for_turn(self, c: int, w: float) -> None:
        record = self.record
        about = self.classes.labels[c], self.history.context.pack(), *in_order(record.as_given())
        self.turns.add(Turn(self.turn, self.records, self.clock, w, record.fingerprint(), *about))
        self.first_turn = self.turns.first_moment()

    def set_time(self, seconds: float, utc_offset: float) -> None:
        self.history.time, self.history.local_time = seconds, seconds + utc_offset
        self.is_scored = False

    def recall(self, context: bytes, is_observed: bool) -> None:
        self.history.recalled, self.history.is_observed = context, is_observed
        self.is_scored = False

    def context(self) -> bytes | None:
        self.derive()
        return self.history.context.pack()

    def observe(self) -> None:
        if not self.history.is_observed:
            self.derive()
            self.history.observe(self.record)
            self.is_scored = False

    def check_numbers(self, table: Table) -> None:
        """A number that is of no use is passed over."""

    def check_columns(self, table: Table) -> None:
        """A field that there is no room for takes the place of a rare one."""

    def derive(self) -> None:
        """Once for each reading of a record, unless the last one's result still holds."""
        if not self.history.is_derived and not (self.is_scored and self.record.is_parsed):
            self.history.derive(self.record)

    def look_up(self) -> None:
        self.is_scored = False
        self.record.parse()
        self.contest.look_up(self.record)

    def prepare(self) -> int:
        if not (self.is_scored and self.record.is_parsed):
            self.derive()
            self.look_up()
            self.contest.score(self.record, self.unit)
            self.is_scored = True
        return 1

    def add_evidence(self, start: int, stop: int) -> None:
        leader = self.contest.leader()
        for c in range(self.classes.count):
            self.scores[c] += leader.stack.sums[c] + self.prior_shift(leader, c)

    def prior_shift(self, leader: Generation, c: int) -> float:
        """Learned priors are those since the last change. Given ones stay as they are."""
        if not self.classes.learned or self.contest.fresh_starts() == 0:
            return 0.0
        return leader.example.evidence.log_shares[c] - self.classes.log_prior[c]

    def shares(self, chosen: int, rival: int) -> dict[Any, float]:
        self.prepare()
        leader = self.contest.leader()
        shares = leader.shares(self.record, self.fields.names, chosen, rival, self.unit)
        shift = self.prior_shift(leader, chosen) - self.prior_shift(leader, rival)
        shares[PRIOR] = shares.get(PRIOR, 0.0) + shift
        return shares_in_words(shares)

    def train(self, c: int, w: float) -> None:
        self.prepare()
        if self.turn != self.turn:
            self.contest.train(self.record, c, w, self.unit)

    def add_row(self, c: int, weight: float) -> None:
        record = self.record
        self.contest.count_record()
        self.admit_unknown()
        self.is_scored = False
        self.contest.learn(record, c, weight, self.unit)
        record.note_text()
        if self.turn < inf:
            self.wait_for_turn(c, weight / self.unit)
        self.records += 1
        self.history.learn(record, c)
        self.unusable_values += record.unusable + record.unread
        self.cut_texts += record.cut

    def remove_row(self, c: int, weight: float, last: bool) -> None:
        """Only while nothing was dropped can the counts show that a record was never learned."""
        self.history.forget_context()
        self.show_history(True)
        label = self.classes.labels[c]
        is_waiting = self.turns.count > 0 and self.turns.holds(label, self.record.fingerprint())
        if is_waiting:
            self.show_history(False)
        if self.dropped_fields == 0 and self.contest.holds_all():
            for name in self.record.unknown:
                if self.kind_for(name) != IGNORED and not is_derived(name):
                    raise never_learned(f"no record had field {show(name)}")
            self.contest.current.check_learned(self.record, c, weight)
        self.history.unlearn(self.record, c)
        if is_waiting:
            self.turns.withdraw(label, self.record.fingerprint())
        self.first_turn = self.turns.first_moment()
        self.contest.unlearn(self.record, c, weight, self.unit)
        if is_waiting:
            self.contest.trained = []

    def untrain(self, c: int, w: float) -> None:
        self.prepare()
        self.contest.untrain(self.record, c, w)
        self.is_scored = False

    def kind_for(self, name: Any) -> int:
        return AS_CATEGORY if holds_label(name) else given_kind(name, self.given_kinds) or BY_VALUE

    def admit_unknown(self) -> None:
        if self.record.unknown and self.admit(self.record.unknown, True):
            self.record.find_fields()
            self.look_up()

    def admit(self, names: list[Any], evict: bool) -> bool:
        """Give fields a place, if need be that of a rare one. False if none is wanted."""
        wanted = [name for name in names if not self.given_kinds or self.kind_for(name) != IGNORED]
        if len(wanted) > 1:
            wanted.sort(key=sort_key)
        first = self.fields.count
        room = FIELD_BUDGET - first
        if wanted and room > 0:
            self.fields.append(wanted[:room])
            self.resize()
            for f in range(first, self.fields.count):
                self.open_field(f)
        for name in wanted[room:]:
            self.dropped_fields += 1
            if evict:
                f = self.contest.current.field_counts.rarest()
                self.fields.replace(f, name)
                self.record.present.forget(f)
                for generation in self.contest.generations():
                    generation.forget_field(f)
                self.open_field(f)
        return len(wanted) > 0

    def open_field(self, f: int) -> None:
        for generation in self.contest.generations():
            generation.open_field(f, is_derived(self.fields.names[f]))
        self.record.textual[f] = False
        self.name_field(f)

    def name_field(self, f: int) -> None:
        self.record.kinds[f] = self.kind_for(self.fields.names[f])
        self.record.is_derived[f] = is_derived(self.fields.names[f])
        self.record.terms.seed(f, self.fields.names[f])

    def resize(self) -> None:
        Core.resize(self)
        self.is_scored = False
        self.record.reserve(self.fields.count)
        if self.history.class_count != self.classes.count:
            self.history.lay_out()
        self.contest.reserve(self.fields.count, self.classes.count)

    def drop_class(self, c: int) -> None:
        for generation in self.contest.generations():
            generation.drop_class(c)
        self.history.drop_class(c)
        self.resize()

    def fade(self, factor: float) -> None:
        for generation in self.contest.generations():
            generation.fade(factor)

    def knows_category(self, field: Any, text: str) -> bool:
        f = self.fields.find(field)
        return f >= 0 and self.contest.current.term_counts.has_category(self.record.terms, f, text)

    def given_fields(self) -> list[Any]:
        return [name for name in self.fields.names if not is_derived(name)]

    def merge_fields(self, names: list[Any]) -> None:
        self.admit([name for name in names if self.fields.find(name) < 0], False)

    def merge_statistics(
        self, other: AutoCore, fields: list[int], classes: list[int], factor: float
    ) -> None:
        source = cython.cast(AutoCore, other)
        self.contest.merge(source.contest, fields, classes, factor, self.unit)
        for theirs in range(len(fields)):
            if fields[theirs] >= 0:
                self.record.textual[fields[theirs]] |= source.record.textual[theirs]
        self.history.merge(source.history, classes)
        self.unusable_values += source.unusable_values
        self.cut_texts += source.cut_texts
        self.dropped_fields += source.dropped_fields

    def statistics(self) -> State:
        tallies = [self.unusable_values, self.cut_texts, self.dropped_fields]
        return {
            "tallies": np.array(tallies, np.int64),
            "textual": used(self.record.textual, self.fields.count).copy(),
            "history": self.history.state(),
            "turns": self.turns.state(),
            "records": np.array([self.records], np.int64),
            **self.contest.state(),
        }

    def restore_statistics(self, state: State) -> None:
        tallies = stored(state, "tallies", np.int64, (3,)).tolist()
        self.unusable_values, self.cut_texts, self.dropped_fields = tallies
        fill(self.record.textual, stored(state, "textual", np.uint8, (self.fields.count,)))
        if "history" in state:
            self.history.restore(state["history"])
            self.turns.restore(state["turns"])
            self.first_turn = self.turns.first_moment()
            self.records = stored(state, "records", np.int64, (1,), 0, 2**62).item()
        self.contest.restore(state)
        for f in range(self.fields.count):
            self.name_field(f)

    def describe(self) -> dict[str, Any]:
        leader = self.contest.leader()
        description = Description(
            [in_full(name) for name in self.fields.names], self.classes.labels
        )
        for view in leader.views:
            view.describe(description)
        given = {code: [name] for name, code in KINDS.items() if name != "entity"}
        fields = {
            description.names[f]: {
                "kinds": given.get(self.record.kinds[f], description.kinds[f]).copy(),
                "records": leader.field_counts.pooled(f) / self.unit,
                "weights": leader.stack.views_mixer.trained_weights(f),
            }
            for f in range(self.fields.count)
        }
        return {
            "fields": fields,
            "entities": [str(name) for name in self.history.entity_fields()],
            "vocabulary": len(leader.term_counts.live_slots()[0]),
            "telling": description.ranked_values(),
            "corrections": leader.stack.mixer.trained_weights(-1),
            "fresh starts": self.contest.fresh_starts(),
            "dropped": {
                "unusable values": self.unusable_values,
                "ends of long texts": self.cut_texts,
                "rare tokens": leader.term_counts.table.dropped,
                "rare fields": self.dropped_fields,
                "entities": self.history.entities.dropped,
            },
        }
