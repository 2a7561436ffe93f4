"""What the engine says about a record, and the JSON in which it is published."""

from __future__ import annotations

from typing import Any

import msgspec

from .entry import Entry
from .records import Record

PREDICTED = "predicted"
LABEL = "label"
SKIPPED = "skipped"
REJECTED = "rejected"


class Forecast:
    """A prediction, with one probability in `scores` for each of `classes`."""

    prediction: str | None
    classes: tuple[str, ...]
    scores: list[float]
    context: bytes | None  # what the model knew of the event's entities

    @property
    def probabilities(self) -> dict[str, float]:
        return {name: self.scores[index] for index, name in enumerate(self.classes)}

    def adopt(self, prediction: str | None, classes: tuple[str, ...], scores: list[float]) -> None:
        self.prediction = prediction
        self.classes = classes
        self.scores = scores


class Outcome(Forecast):
    """The engine's answer to one record."""

    status: str
    reason: str | None
    reasons: dict[str, float] | None
    model_version: int
    record: Record | None

    @property
    def id(self) -> Any:
        """The id as the record had it."""
        return None if self.record is None else self.record.given_id

    @property
    def label(self) -> str | None:
        return None if self.record is None else self.record.label

    @property
    def features(self) -> dict[Any, Any] | None:
        """The flat fields that the model saw."""
        return None if self.record is None else self.record.features

    @property
    def entry(self) -> Entry | None:
        """What to journal, or None if the record changes no state."""
        record = self.record
        if record is None or not self.changes_state():
            return None
        return Entry(
            record.time,
            record.id,
            record.label,
            record.weight,
            record.features,
            self.prediction,
            self.classes,
            self.scores,
            self.context,
        )

    def changes_state(self) -> bool:
        if self.record is None or self.status is REJECTED or self.status is SKIPPED:
            return False
        return self.record.id is not None or self.record.label is not None

    def __repr__(self) -> str:
        shown = ("status", "id", "prediction", "probabilities", "reason")
        return f"Outcome({', '.join([f'{name}={getattr(self, name)!r}' for name in shown])})"


class Scored(Forecast):
    """A label beside the prediction that was made when its event came."""

    id: str | None
    label: str
    replaces: str | None
    features: dict[Any, Any]
    weight: float
    since: float  # the stream time at which the event came, or got the label that this replaces


def new_outcome(status: str, record: Record | None, version: int) -> Outcome:
    outcome = Outcome.__new__(Outcome)
    outcome.adopt(None, (), [])
    outcome.context = None
    outcome.status = status
    outcome.record = record
    outcome.reason = None
    outcome.reasons = None
    outcome.model_version = version
    return outcome


class Published(msgspec.Struct, omit_defaults=True, gc=False):
    id: Any
    prediction: str | None
    probabilities: dict[str, float]
    model_version: int
    source: Any
    app: str | None = None
    kept: Any = None
    reason: str | None = None
    reasons: dict[str, float] | None = None


encode_json = msgspec.json.Encoder().encode


def encode_prediction(
    outcome: Outcome, source: Any, app: str | None = None, kept: Any = None
) -> bytes:
    """One JSON object, without a newline. `source` says where the record came from."""
    return encode_json(
        Published(
            outcome.id,
            outcome.prediction,
            outcome.probabilities,
            outcome.model_version,
            source,
            app,
            kept,
            outcome.reason,
            outcome.reasons,
        )
    )
