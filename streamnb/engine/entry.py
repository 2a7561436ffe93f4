"""The journal entry: all that another engine needs to make the same change of state."""

from __future__ import annotations

from typing import Any

import cython
import msgspec

from ..errors import BadInput, show
from .packing import UNREADABLE, tagged, untagged

if not cython.compiled:
    from ..flatten import is_flat
    from ..models.stepwise import row_weight


class Entry(msgspec.Struct, array_like=True, omit_defaults=True, frozen=True, gc=False):
    """A record in parts, with the prediction that was published for it."""

    time: float | None
    id: str | None
    label: str | None
    weight: float
    features: Any  # a flat dict, or None for a label alone
    prediction: str | None
    classes: tuple[str, ...]
    scores: list[float]
    context: bytes | None = None


encode = msgspec.msgpack.Encoder().encode
decode = msgspec.msgpack.Decoder(Entry, ext_hook=untagged).decode


def encode_entry(entry: Entry) -> bytes:
    try:
        return encode(entry)
    except (OverflowError, UnicodeEncodeError):
        return encode(msgspec.structs.replace(entry, features=tagged(entry.features)))


def decode_entry(data: Any) -> Entry:
    """An entry that `Engine.apply` can take, or BadInput."""
    try:
        entry = decode(data)
        row_weight(entry.weight)
        check_forecast(entry.prediction, entry.classes, entry.scores)
        time, features = entry.time, entry.features
        if time is not None and not -1e20 < cython.cast(cython.double, time) < 1e20:
            raise BadInput(f"its time is {time}")
        if features is None:
            if entry.id is None or entry.label is None:
                raise BadInput("it has no features, and is not an id with a label")
        elif type(features) is not dict or not is_flat(features):
            raise BadInput(f"its features are {show(features)}")
    except UNREADABLE as error:
        raise BadInput(f"the journal entry is damaged: {error}") from None
    return entry


def check_forecast(prediction: str | None, classes: tuple[str, ...], scores: list[float]) -> None:
    if len(scores) != len(classes) or (prediction is not None and prediction not in classes):
        raise BadInput("its prediction does not match its classes")
    for score in scores:
        if not 0 <= score <= 1:
            raise BadInput(f"it has a probability of {score}")
