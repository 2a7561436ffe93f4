"""What the model knew when it made a published prediction, and why it said what it did."""

from __future__ import annotations

import math
from typing import Any

import msgspec

from streamnb import Engine
from streamnb.engine import PREDICTED, Store
from streamnb.engine.learner import name_of
from streamnb.errors import BadInput, StreamnbError
from streamnb.models.explanation import printable

from ..decoding import Decoder
from ..kafka.app import App, Stopped
from ..kafka.port import Client
from ..kafka.state.restore import restore
from .batch import Envelope
from .sources.topic import Bound, Gone, TopicRange


class Source(msgspec.Struct):
    topic: str
    partition: int
    offset: int


class Logged(msgspec.Struct):
    """A prediction as a worker published it."""

    prediction: str | None
    probabilities: dict[str, float]
    model_version: int
    source: Source
    id: Any = None


def logged_in(data: bytes) -> Logged:
    try:
        return msgspec.json.decode(data, type=Logged)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise BadInput(
            f"that is not a published prediction ({error}): give one message of the output topic"
        ) from None


def engine_at(client: Client, app: App, version: int, store: Store | None = None) -> Engine:
    try:
        engine = restore(client, app, version=version, store=store).engine
    except Stopped as error:
        fix = ". Workers keep every version under --keep-journal" * ("pruned" in str(error))
        raise Stopped(f"{error}{fix}") from None
    if engine is None:
        raise StreamnbError(f"app {app.name} has no state at model version {version}: check --app")
    if engine.version != version:
        raise StreamnbError(
            f"app {app.name} is at model version {engine.version}, not yet {version}: check --app"
        )
    return engine


def record_at(client: Client, source: Source, decoder: Decoder) -> tuple[Any, Envelope]:
    start, stop = Bound(source.offset, False), Bound(source.offset + 1, False)
    try:
        batches = list(TopicRange(client, source.topic, start, stop, source.partition, decoder))
    except Gone:
        batches = []
    if not batches or not batches[0].envelopes:
        raise StreamnbError(
            f"{source.topic}[{source.partition}] no longer holds offset {source.offset}: "
            "give the record itself with --record"
        )
    return batches[0].records[0], batches[0].envelopes[0]


def explained(engine: Engine, logged: Logged, record: Any, envelope: Envelope) -> dict[str, Any]:
    if isinstance(record, BadInput):
        raise record
    outcome = engine.assess(record, envelope.time, envelope.key)
    if outcome.status is not PREDICTED:
        raise BadInput(f"the record gives no prediction: {outcome.reason or 'it has no features'}")
    rebuilt = dict(zip(outcome.classes, outcome.scores, strict=True))
    published = logged.probabilities  # Under --top, only the likeliest.
    found = {
        **msgspec.to_builtins(logged),
        "features": outcome.features,
        "rebuilt_probabilities": rebuilt,
        # Another platform's exp and log may differ in the last digits.
        "reproduced": bool(rebuilt) == bool(published)
        and all(math.isclose(p, rebuilt.get(name, math.nan)) for name, p in published.items()),
        "explanation": None,
    }
    if logged.prediction in rebuilt:
        why = engine.explain_one(record, logged.prediction)
        found["explanation"] = {
            "versus": name_of(why.versus),
            "log_odds": why.log_odds,
            "prior": why.prior,
            "shares": {printable(term): share for term, share in why.shares.items()},
        }
    return found
