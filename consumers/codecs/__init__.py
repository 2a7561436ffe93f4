"""From a message's bytes to a record, in the forms that docs/formats.md lists."""

from __future__ import annotations

from collections.abc import Callable

from streamnb.engine.settings import Settings

from ..decoding import Decoder
from ..label_source import LabelSource
from .keys import integer_key
from .messages import MessageReader
from .registry import Registry

__all__ = ["Registry", "decoder"]


def decoder(
    settings: Callable[[], Settings],
    registry: Registry | None = None,
    *,
    topic: str = "",
    is_labels: bool = False,
    label_source: LabelSource | None = None,
    text_field: str | None = None,
    integer_keys: bool = False,
) -> Decoder:
    """The decoder of one topic. `settings` gives the engine's, which a rollback can change."""
    labels = (label_source or LabelSource()) if is_labels else None
    reader = MessageReader(settings, registry, topic, labels, text_field)
    value = reader.value if is_labels or text_field is None else reader.text
    return Decoder(value, integer_key if integer_keys else reader.key)
