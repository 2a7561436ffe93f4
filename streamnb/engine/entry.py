"""The journal entry: all that another engine needs to make the same change of state."""

from __future__ import annotations

from typing import Any

import msgspec

from ..errors import BadInput
from .packing import tagged, untagged


class Entry(msgspec.Struct, array_like=True, frozen=True, gc=False):
    """A record in parts, with the prediction that was published for it."""

    time: float | None
    id: str | None
    label: str | None
    weight: float
    features: Any  # a flat dict, or None for a label alone
    prediction: str | None
    classes: tuple[str, ...]
    scores: list[float]


ENCODER = msgspec.msgpack.Encoder()
DECODER = msgspec.msgpack.Decoder(Entry, ext_hook=untagged)


def encode_entry(entry: Entry) -> bytes:
    try:
        return ENCODER.encode(entry)
    except (OverflowError, UnicodeEncodeError):
        return ENCODER.encode(msgspec.structs.replace(entry, features=tagged(entry.features)))


def decode_entry(data: Any) -> Entry:
    try:
        entry = DECODER.decode(data)
    except (msgspec.DecodeError, ValueError, TypeError, RecursionError) as error:
        raise BadInput(f"the journal entry is damaged: {error}") from None
    if entry.features is not None and type(entry.features) is not dict:
        raise BadInput("the journal entry is damaged: its features are not an object")
    return entry
