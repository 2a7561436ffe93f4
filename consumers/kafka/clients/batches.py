"""Batches that are too large: for a topic to take, or for a reader to open."""

from collections.abc import Sequence
from typing import NamedTuple

from ..port import Interrupted, KafkaFailure, Message, Partition, Refused

OPEN_SETTING = "receive.message.max.bytes"


class TooLarge(Refused):
    """A broker's or a client's verdict on one send, before `BatchSize` has judged it."""


class FailedSend(NamedTuple):
    failure: KafkaFailure
    topic: str
    size: int


class BatchSize:
    """What a client's producers fill a batch to. It falls until the topics take the batches.

    Asking a topic for its limit would need one more permission, and would miss a later change.
    """

    def __init__(self, first: int | None) -> None:
        self.bytes = 512 * 1024 if first is None else max(1, first)

    def verdict(self, sends: Sequence[FailedSend]) -> KafkaFailure:
        """What to raise. A refusal is the cause, if there is one: it fails the sends after it."""
        failure, topic, size = min(sends, key=lambda send: not isinstance(send.failure, Refused))
        if not isinstance(failure, TooLarge):
            return type(failure)(f"{failure} (sending {size} bytes to {topic})")
        sizes = [s.size for s in sends if s.topic == topic and isinstance(s.failure, TooLarge)]
        if len(sizes) == 1 or self.bytes <= max(*sizes, 1):
            return Refused(
                f"a message is too large (sending {max(sizes)} bytes to {topic}): run "
                f"`kafka-configs.sh --alter --topic {topic} --add-config max.message.bytes=1048588`"
            )
        self.bytes = max(1, self.bytes // 4)
        return Interrupted(f"a batch was too large for {topic}: now filling {self.bytes} bytes")


def unopened(partition: Partition, offsets: range, limit: int) -> Message:
    """What stands for a compressed batch that holds too much."""
    reason = (
        f"offsets {offsets[0]} to {offsets[-1]} of {partition[0]}[{partition[1]}] are one "
        f"compressed batch, which cannot be opened within {limit:,} bytes: produce its records "
        f"in smaller batches, or read it with a larger -X {OPEN_SETTING}"
    )
    return Message(offsets[-1], -1, None, None, unopened=reason)
