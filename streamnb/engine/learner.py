"""The model as the engine uses it: classes are text, and thresholds decide.

The caller holds the model's lock, and calls `refresh` before `check` or `forecast`.
"""

from __future__ import annotations

from typing import Any

import cython
import msgspec

from ..errors import BadInput, show
from ..limits import MAX_LABEL_CHARACTERS
from ..models import Model
from ..models.batch.table import Table
from ..models.explanation import Explanation, explain, printable
from .block import BlockRow
from .outcome import Outcome
from .records import Record
from .settings import Settings
from .values import text_of, without_point

if not cython.compiled:
    from ..models.stepwise import steps_of

NO_CLASS = "the model has learned no label yet"
ONE_CLASS = "the model has learned only one class so far"


class Learner:
    def __init__(self, model: Model, settings: Settings) -> None:
        self.steps = steps_of(model)
        self.names: tuple[str, ...] = ()
        priors = model.priors
        # A class that has a prior must be learned under that very key, be it 1 or True.
        self.declared = {name_of(key): key for key in priors} if isinstance(priors, dict) else {}
        self.labels_by_name: dict[str, Any] = {}
        self.table: Table | None = None  # of the last row that came in a block
        self.takes_table = False
        self.revision = -1
        self.configure(settings)
        self.refresh()

    def configure(self, settings: Settings) -> None:
        self.thresholds = {without_point(name): p for name, p in settings.thresholds.items()}
        self.top, self.min_confidence = settings.top, settings.min_confidence
        self.has_time_field = settings.time is not None
        self.unsure = f"the model is not sure: its confidence is below {self.min_confidence}"
        self.named = [settings.default_label or "", *(settings.classes or ()), *self.declared]
        self.note_spellings()

    def note_spellings(self) -> None:
        """A class that the model or a setting calls `1.0` keeps that name, unless `1` is one."""
        self.spellings: dict[str, str] = {}
        for names in (self.named, self.names):
            for name in sorted(names, key=len, reverse=True):
                self.spellings[without_point(name)] = name
        self.identities = tuple([without_point(name) for name in self.names])

    def class_named(self, label: str) -> str:
        """The name of the class that a label, as `identity_of` gives it, belongs to."""
        return self.spellings.get(label, label)

    def refresh(self) -> None:
        """Follow the model's classes, which can be any Python values if it was trained directly."""
        if self.steps.revision() != self.revision:
            self.name_classes()

    def name_classes(self) -> None:
        by_name: dict[str, Any] = {}
        for label in self.steps.labels():
            name = name_of(label)
            if name in by_name:
                raise BadInput(
                    f"the model has the classes {show(by_name[name])} and {show(label)}, which "
                    "an engine cannot tell apart: train it with one spelling of each"
                )
            by_name[name] = label
        self.names, self.labels_by_name = tuple(by_name), by_name
        self.revision = self.steps.revision()
        self.note_spellings()

    def label_named(self, name: str) -> Any:
        self.refresh()
        label = self.labels_by_name.get(name)
        return self.declared.get(name, name) if label is None else label

    def check(self, name: str) -> None:
        """Refuses a label that the model would not learn."""
        if name not in self.labels_by_name:
            self.steps.check_label(self.label_named(name))

    def read_event(self, record: Record, context: bytes | None) -> None:
        """One that has just come. `context` is that of its prediction, if it has had one."""
        if type(record.features) is not BlockRow or not self.read_row(record.features):
            self.steps.read(record.fields())
        # A message's timestamp stays out, so that a log without them gives the live model.
        if self.has_time_field and record.time is not None:
            self.steps.set_time(record.time, record.utc_offset)
        if context is not None:
            self.steps.recall(context, False)

    def read_row(self, row: BlockRow) -> bool:
        """False if its columns are refused. As a dict, the row at fault is refused by name."""
        table = row.selection.table
        try:
            if table is not self.table:
                self.table, self.takes_table = table, False
                if not table.has_objects:
                    self.steps.check_numbers(table)
                self.takes_table = True
            if self.takes_table:
                self.steps.read_row(table, row.index)
        except BadInput:
            return False
        return self.takes_table

    def read_waiting(self, features: Any, context: bytes | None) -> None:
        """One that an earlier release predicted has no context, since nothing was known then."""
        self.steps.read(features)
        self.steps.recall(context or b"", True)

    def forecast(self, outcome: Outcome) -> None:
        """Predict the row that was just read."""
        outcome.context = self.steps.context()
        if len(self.names) >= 2:
            self.predict(outcome)
        else:  # Certainty about the only class seen would, say, block every payment.
            outcome.reason = ONE_CLASS if self.names else NO_CLASS

    def predict(self, outcome: Outcome) -> None:
        count = len(self.names)
        best = self.steps.predict()
        scores = outcome.scores
        for c in range(count):
            scores.append(float(self.steps.probabilities[c]))
        if self.thresholds:
            best = self.decide(best)
        outcome.prediction = self.names[best]
        outcome.classes = self.names
        outcome.top, outcome.confidence = self.top, self.steps.probabilities[best]

    def abstain(self, outcome: Outcome) -> None:
        """Withhold an unsure prediction. A class with a threshold answers to that alone."""
        if (
            outcome.confidence < self.min_confidence
            and outcome.prediction is not None
            and without_point(outcome.prediction) not in self.thresholds
        ):
            outcome.withheld, outcome.prediction = outcome.prediction, None
            outcome.reason, outcome.reasons = self.unsure, None

    def decide(self, likeliest: int) -> int:
        """A class with a threshold is predicted when it reaches it, and otherwise is not."""
        reached = -1
        free = -1
        for c in range(len(self.names)):
            threshold = self.thresholds.get(self.identities[c])
            if threshold is None:
                free = self.likelier(c, free, likeliest)
            elif self.steps.probabilities[c] >= threshold:
                reached = self.likelier(c, reached, likeliest)
        return reached if reached >= 0 else free if free >= 0 else likeliest

    def likelier(self, c: int, other: int, likeliest: int) -> int:
        if other < 0 or c == likeliest:
            return c
        return c if self.steps.probabilities[c] > self.steps.probabilities[other] else other

    def learn(self, name: str, weight: float) -> None:
        self.steps.learn(self.label_named(name), weight)

    def unlearn(self, name: str, weight: float, learned_at: int) -> None:
        if self.table is not None:
            self.table.forget_slots()
        self.steps.unlearn(self.label_named(name), weight, self.steps.clock - learned_at)

    def explanation(self, label: Any, versus: Any) -> Explanation:
        """Of the record just read. A class may be given by its name."""
        label, versus = [
            self.labels_by_name.get(c, c) if type(c) is str else c for c in (label, versus)
        ]
        return explain(self.steps, label, versus)

    def reasons(self, name: str, count: int) -> dict[str, float]:
        """The terms that speak most for the class, in the record just read, as log odds."""
        shares = self.explanation(name, None).shares
        ranked = sorted([(-share, printable(term)) for term, share in shares.items() if share > 0])
        return {term: -share for share, term in ranked[:count]}


def name_of(label: Any) -> str:
    if isinstance(label, tuple):
        return repr(label)
    if isinstance(label, float):  # A model's own class keeps its point.
        return msgspec.json.encode(float(label)).decode()
    return text_of(label, "label", MAX_LABEL_CHARACTERS) or ""
