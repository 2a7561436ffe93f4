"""Notices that what was learned has stopped being true, and judges a fresh start against it.

A model that has lost most of its edge over guessing by the classes' shares raises the alarm. A
challenger then learns beside it from nothing. Whichever has predicted better of late answers, and
only a challenger that is still ahead after thousands of records replaces the old model.
"""

from __future__ import annotations

import numpy as np

from ...stats.arrays import State, stored
from .tuning import (
    ALARM,
    ALARM_MARGIN,
    CONTEST_RECORDS,
    COUNTED_RUN,
    HANDICAP,
    KEPT_SKILL,
    LOSING_LEAD,
    MOST_LEAD,
    SECOND_ALARM,
    SETTLING_RECORDS,
    SURPRISE,
    USUAL_RECORDS,
    WINNING_LEAD,
)


class Drift:
    """`excess` is a CUSUM of the loss beyond a guess's, whose mean is `usual`. `lead` is the
    challenger's, in nats, and `surplus` what it has gained past the most that it may have.

    `records` is how many the challenger holds, and `changes` how many challengers have won.
    `held` has the fingerprints of its records, whether the old weights were spared each, and what
    each counted for.
    """

    def __init__(self) -> None:
        self.changes = 0
        self.start_contest()

    def start_contest(self) -> None:
        self.excess = self.lead = self.surplus = self.usual = self.last_gain = 0.0
        self.records = 0
        self.held: dict[int, tuple[bool, float]] = {}

    def watch(self, excess_loss: float, weight: float) -> None:
        """The loss of the youngest generation. A new alarm replaces a challenger."""
        self.usual += min(weight / USUAL_RECORDS, 1.0) * (excess_loss - self.usual)
        if not 0 < self.records < SETTLING_RECORDS:
            beyond = weight * (excess_loss - KEPT_SKILL * min(self.usual, 0.0) - ALARM_MARGIN)
            self.excess = max(self.excess + min(beyond, SURPRISE), 0.0)

    def is_alarmed(self) -> bool:
        return self.excess > (SECOND_ALARM if self.challenger_leads() else ALARM)

    def compare(self, gain: float, run: float, is_usual: bool) -> float:
        """`gain` is how much less the challenger lost on the `run`th record of one label.

        A long run may be a batch, and does not favour it. But one that `is_usual` for its class
        does, as far as the old model fails twice in a row: it is then wrong about the whole class.
        Returns what the record counted for.
        """
        most = SURPRISE
        if run > COUNTED_RUN:
            most = min(max(self.last_gain, 0.0), SURPRISE) if is_usual else 0.0
        self.last_gain = gain
        counted = max(min(gain, most), -SURPRISE) - HANDICAP
        self.add_to_lead(counted)
        return counted

    def add_to_lead(self, nats: float) -> None:
        self.surplus += max(self.lead + nats - MOST_LEAD, 0.0)
        self.lead = min(self.lead + nats, MOST_LEAD)

    def withdraw(self, counted: float) -> None:
        """One of the challenger's records is taken back, and with it its part of the lead."""
        self.records = max(self.records - 1, 0)
        covered = min(max(counted, 0.0), self.surplus)
        self.surplus -= covered
        self.add_to_lead(covered - counted)

    def challenger_leads(self) -> bool:
        return self.lead > WINNING_LEAD

    def is_decided(self) -> bool:
        return self.records >= CONTEST_RECORDS or self.records <= 0 or self.lead < LOSING_LEAD

    def end_contest(self) -> None:
        self.changes += self.challenger_leads()
        self.start_contest()

    def state(self) -> State:
        return {
            "nats": np.array([self.excess, self.lead, self.surplus, self.usual, self.last_gain]),
            "counts": np.array([self.records, self.changes], np.int64),
            "held": np.array(list(self.held), np.uint64),
            "spared": np.array([spared for spared, _ in self.held.values()], np.uint8),
            "counted": np.array([counted for _, counted in self.held.values()], np.float64),
        }

    def restore(self, state: State) -> None:
        nats = stored(state, "nats", np.float64, (5,), -1e6, 1e6).tolist()
        self.excess, self.lead, self.surplus, self.usual, self.last_gain = nats
        counts = stored(state, "counts", np.int64, (2,), 0, 2**62).tolist()
        self.records, self.changes = counts
        held = stored(state, "held", np.uint64, (len(state["held"]),))
        spared = stored(state, "spared", np.uint8, held.shape).astype(bool)
        counted = stored(state, "counted", np.float64, held.shape, -1e6, 1e6)
        notes = zip(spared.tolist(), counted.tolist(), strict=True)
        self.held = dict(zip(held.tolist(), notes, strict=True))
