"""What every format of messages comes down to, for the worker and for replay."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from streamnb.engine import decode_record

Headers = Sequence[tuple[str, bytes]]  # a null value is read as an empty one
MAX_KEY_BYTES = 64 * 1024
SKIP = object()  # what a decoder returns for a message that means nothing, as a tombstone does


class Decoder(NamedTuple):
    """Turns a message's bytes into a record, and its key into an id.

    Each may raise BadInput, which makes a dead letter, or port.Interrupted, which has the same
    message tried again later. They may be called more than once for a message.
    """

    value: Callable[[bytes, Headers], Any] = lambda data, headers: decode_record(data)
    key: Callable[[bytes, Headers], Any] | None = None
