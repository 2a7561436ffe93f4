"""What the journal holds. docs/kafka.md describes the format, which must stay readable."""

from typing import Any

import msgspec

from ..port import Partition
from .parts import Damaged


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


class History(msgspec.Struct, array_like=True, frozen=True):
    """Records that an app's first model had learned already: those before an offset."""

    topic: str
    number: int
    topic_id: str
    end: int
    time: float | None  # if set, only those up to this time


class Beginning(msgspec.Struct, array_like=True, frozen=True):
    """What an app was first told to read."""

    inputs: list[str] = []
    progress: list[Progress] = []  # where to begin, if not at the earliest
    history: list[History] = []


class Batch(msgspec.Struct, array_like=True, tag="batch"):
    """One transaction of one worker."""

    progress: list[Progress]
    entries: list[bytes]
    unread: list[tuple[Partition, bool]] = []  # labels that now wait or flow; before the entries


class _BatchHead(msgspec.Struct, array_like=True, tag="batch"):
    progress: list[Progress]


class Start(msgspec.Struct, array_like=True, tag="start"):
    """The app's first state. Of several, which racing workers write, only the first counts."""

    origin: str  # the SHA-256 of the file that it came from, if any
    snapshot: bytes
    beginning: Beginning = Beginning()


class Rollback(msgspec.Struct, array_like=True, tag="rollback"):
    """Replaces the model."""

    origin: str
    snapshot: bytes


class Configure(msgspec.Struct, array_like=True, tag="configure"):
    """Changes stored settings."""

    changes: dict[str, Any]


class Seal(msgspec.Struct, array_like=True, tag="seal"):
    """Ends the older learning rules. Their workers stop here."""

    rule: int


class Upgrade(msgspec.Struct, array_like=True, tag="upgrade"):
    """The state at the seal, as one new worker folded it. The first counts for all."""

    rule: int
    snapshot: bytes


class Piece(msgspec.Struct, array_like=True, tag="piece"):
    """A stretch of a large snapshot, ahead of the change that holds its end."""

    change: bytes  # the id of that change's payload, which is in the same transaction
    data: bytes


WithSnapshot = Start | Rollback | Upgrade
Change = Batch | Configure | Seal | Piece | WithSnapshot

encode = msgspec.msgpack.Encoder().encode
_decoder = msgspec.msgpack.Decoder(Change)


def progress_in(batch: bytes) -> list[Progress]:
    """Without building the entries, for a worker's own batch."""
    return msgspec.msgpack.decode(batch, type=_BatchHead).progress


def decode(data: bytes) -> Change:
    try:
        change: Change = _decoder.decode(data)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise Damaged(str(error)) from None
    return change
