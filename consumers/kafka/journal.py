"""What the journal holds. docs/kafka.md describes the format, which must stay readable."""

import msgspec

from .parts import Damaged
from .port import Partition


class Progress(msgspec.Struct, array_like=True, frozen=True):
    """How far one partition of the input or the labels has been taken in."""

    topic: str
    number: int
    topic_id: str
    offset: int  # the next to take in
    time: float | None  # of the record at that offset if it is held back, else of the one before

    @property
    def partition(self) -> Partition:
        return self.topic, self.number


class Batch(msgspec.Struct, array_like=True, tag="batch"):
    """One transaction of one worker."""

    progress: list[Progress]
    entries: list[bytes]


class Start(msgspec.Struct, array_like=True, tag="start"):
    """The app's first state. Of several, which racing workers write, only the first counts."""

    origin: str  # the SHA-256 of the file that it came from, if any
    snapshot: bytes


class Rollback(msgspec.Struct, array_like=True, tag="rollback"):
    """Replaces the model."""

    origin: str
    snapshot: bytes


Change = Batch | Start | Rollback

encode = msgspec.msgpack.Encoder().encode
_decoder = msgspec.msgpack.Decoder(Change)


def decode(data: bytes) -> Change:
    try:
        change: Change = _decoder.decode(data)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise Damaged(str(error)) from None
    return change
