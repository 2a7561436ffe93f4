"""Records that cannot be used, and the guard against a flood of them."""

from typing import NamedTuple

from ...decoding import MAX_KEY_BYTES
from ..app import MESSAGE_BYTES
from ..port import Headers, Message, Partition
from . import headers

MAX_REASON_BYTES = 4096
# Room is left for the headers and Kafka's own framing.
MAX_BYTES = MESSAGE_BYTES - 2 * MAX_REASON_BYTES - headers.MAX_BYTES


class DeadLetter(NamedTuple):
    key: bytes | None
    value: bytes
    headers: Headers


def dead_letter(partition: Partition, message: Message, reason: str) -> DeadLetter:
    whole_key, whole_value = message.key or b"", message.value or b""
    key = message.key and message.key[:MAX_KEY_BYTES]
    value = whole_value[: MAX_BYTES - len(key or b"")]
    notes = {
        "reason": reason[: MAX_REASON_BYTES // 6],  # an escaped character takes up to six bytes
        "topic": partition[0],
        "partition": partition[1],
        "offset": message.offset,
        "timestamp": message.timestamp,
    }
    if len(whole_key) > MAX_KEY_BYTES or len(value) < len(whole_value):
        notes["cut"] = f"the key had {len(whole_key)} bytes and the value {len(whole_value)}"
    encoded = [
        (f"streamnb.{name}", str(text).encode(errors="backslashreplace"))
        for name, text in notes.items()
    ]
    return DeadLetter(key, value, [*encoded, *headers.passed_on(message.headers, headers.SCHEMAS)])


def flood(partition: Partition, message: Message, reason: str, limit: int) -> str:
    return (
        f"most recent records of {partition[0]} cannot be used, so its schema has probably "
        f"changed (partition {partition[1]}, offset {message.offset}: {reason}). The last of them "
        f"stay unread. Fix the options, or go past them with --max-dead-letters 0 (it is {limit})"
    )
