"""What the engine says about a record, and the JSON in which it is published."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import cython
import msgspec

from ..models.explanation import finite
from .entry import Entry
from .records import Record

if not cython.compiled:
    from .block import as_features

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
    top: int

    @property
    def probabilities(self) -> dict[str, float]:
        """Of every class, or under `top` of the likeliest, in that order, and the predicted."""
        if self.top > 0:
            shown = {self.classes[c]: self.scores[c] for c in self.likeliest(self.top)}
            if self.prediction is not None and self.prediction not in shown:  # by its threshold
                shown[self.prediction] = self.scores[self.classes.index(self.prediction)]
            return shown
        return {name: self.scores[index] for index, name in enumerate(self.classes)}

    def likeliest(self, count: int) -> list[int]:
        """Their places in `classes`. Among equals the first name wins, as in predicting."""
        best: list[int] = []
        lowest = -1.0
        for c in range(len(self.scores)):
            score = self.scores[c]
            if score < lowest:
                continue
            place = len(best)
            while place > 0 and self.beats(c, best[place - 1]):
                place -= 1
            best.insert(place, c)
            if len(best) > count:
                best.pop()
                lowest = self.scores[best[count - 1]]
        return best

    def beats(self, c: int, other: int) -> bool:
        score, rival = self.scores[c], self.scores[other]
        return score > rival or (score == rival and self.classes[c] < self.classes[other])

    def adopt(self, prediction: str | None, classes: tuple[str, ...], scores: list[float]) -> None:
        self.prediction = prediction
        self.classes = classes
        self.scores = scores
        self.top = 0


class Outcome(Forecast):
    """The engine's answer to one record."""

    status: str
    reason: str | None
    reasons: dict[str, float] | None
    model_version: int
    record: Record | None
    withheld: str | None  # what it would have predicted, but for `min_confidence`
    confidence: float  # the probability of that, or of the prediction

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
        return None if self.record is None else self.record.fields()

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
            record.fields(),
            self.prediction if self.withheld is None else self.withheld,
            self.classes,
            self.scores,
            self.context,
        )

    def changes_state(self) -> bool:
        if self.record is None or self.status is REJECTED or self.status is SKIPPED:
            return False
        return self.record.id is not None or self.record.label is not None

    def to_dict(self) -> dict[str, Any]:
        """Plain data, ready for JSON."""
        names = (
            "status",
            "id",
            "prediction",
            "probabilities",
            "reason",
            "reasons",
            "model_version",
        )
        plain = {name: getattr(self, name) for name in names}
        if self.reasons:
            plain["reasons"] = {term: finite(share) for term, share in self.reasons.items()}
        return plain

    def __iter__(self) -> Iterator[tuple[str, Any]]:
        """So that `dict(outcome)` works, which is how FastAPI encodes what it does not know."""
        return iter(self.to_dict().items())

    def __repr__(self) -> str:
        shown = ("status", "id", "prediction", "probabilities", "reason")
        return f"Outcome({', '.join([f'{name}={getattr(self, name)!r}' for name in shown])})"


class Scored(Forecast):
    """A label beside the prediction that was made when its event came."""

    id: str | None
    label: str
    replaces: str | None
    given: Any  # as in `Record.features`
    weight: float
    since: float  # the stream time at which the event came, or got the label that this replaces
    note: int  # the engine's `note` when the event began to wait, or 0

    @property
    def features(self) -> dict[Any, Any]:
        """The flat fields that the model saw."""
        features: dict[Any, Any] = as_features(self.given)
        return features


def new_outcome(status: str, record: Record | None, version: int) -> Outcome:
    outcome = Outcome.__new__(Outcome)
    outcome.adopt(None, (), [])
    outcome.context = None
    outcome.status = status
    outcome.record = record
    outcome.reason = outcome.withheld = None
    outcome.confidence = 0.0
    outcome.reasons = None
    outcome.model_version = version
    return outcome


def rejection(reason: str, version: int, id: Any = None) -> Outcome:
    outcome = new_outcome(REJECTED, None, version)
    outcome.reason = reason
    if id is not None:
        record = outcome.record = Record.__new__(Record)
        record.given_id, record.label, record.features = id, None, None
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
