"""All that streamnb asks of a Kafka client. Every call returns or raises in bounded time."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple, Protocol

import msgspec

from streamnb.errors import StreamnbError

from ..decoding import Headers as Headers

Partition = tuple[str, int]

# What `Client.offsets` takes in place of a time. The first two are Kafka's own values.
END = -1  # the high watermark, which counts open transactions
START = -2
STABLE_END = -3  # where a reader stops for now: the first open transaction, else the end

NO_ID = "0" * 32  # a topic's id on a broker that has none


class KafkaFailure(StreamnbError):
    """Any failure of a client."""


class Interrupted(KafkaFailure):
    """A failure that may pass: a broker is away, or a transaction was fenced or timed out."""


class Refused(KafkaFailure):
    """A failure that trying again will not mend, such as a missing permission."""


class Replaced(Refused):
    """Another process holds this member's instance name. Only `Member.poll` raises it."""


class Unfit(Refused):
    """The cluster's rules, or its size, allow no topic of this shape."""


class Mismatched(Refused):
    """The group has members of another kind: see `Client.member`."""


class OutOfRange(KafkaFailure):
    """The log does not hold the offset that was to be read next."""


class Message(msgspec.Struct, gc=False):
    offset: int
    timestamp: int  # milliseconds since 1970, or -1
    key: bytes | None
    value: bytes | None
    headers: Headers = ()  # a member's always, and a reader's with `headers=True`
    # If set, this stands for a whole batch that is too large to open, and says which. It has the
    # batch's last offset. Only a member gives one: a reader raises Refused.
    unopened: str | None = None


Polled = dict[Partition, list[Message]]


class Topic(NamedTuple):
    id: str  # changes when the topic is deleted and created again
    partitions: int
    replicas: tuple[int, ...] = ()  # the brokers that hold the first partition


def same_topic(one_id: str, other_id: str) -> bool:
    """Old brokers give no ids, and a topic gets one when they are upgraded."""
    return one_id == other_id or NO_ID in (one_id, other_id)


class Committed(NamedTuple):
    offset: int
    note: str = ""


class Assignment(NamedTuple):
    partitions: frozenset[Partition]
    membership: object  # the group's metadata as it was when the partitions were assigned


class Reader(Protocol):
    """Reads committed messages, outside any group, and commits nothing."""

    def read_from(self, offsets: Mapping[Partition, int]) -> None:
        """Read these partitions, and no others, from these offsets."""

    def poll(self, limit: int, timeout: float) -> Polled:
        """Return up to `limit` messages as soon as there are any."""

    def position(self, partition: Partition) -> int:
        """The next offset to read. It also moves over markers and aborted messages."""

    def close(self) -> None: ...


class Member(Reader, Protocol):
    """A reader in a group. After each new assignment it reads nothing until `read_from`."""

    # Changes only inside `poll`, to a new object each time; None during a rebalance.
    assignment: Assignment | None

    def committed(self, partitions: Collection[Partition]) -> dict[Partition, Committed]:
        """The offsets that the group has. Never answers while a transaction holds one of them."""

    def pause(self, partitions: Collection[Partition]) -> None: ...

    def resume(self, partitions: Collection[Partition]) -> None: ...


class Producer(Protocol):
    """After any failure a producer is spent: close it and make another."""

    def begin(self) -> None: ...

    def send(
        self,
        topic: str,
        key: bytes | None,
        value: bytes | None,
        headers: Headers = (),
        partition: int | None = None,
        timestamp: int | None = None,
    ) -> None: ...

    def send_many(
        self,
        topic: str,
        keys: list[bytes | None],
        values: list[bytes],
        headers: Sequence[Headers] | None = None,
    ) -> None:
        """`headers`, if given, has those of each message."""

    def flush(self) -> None:
        """Wait for everything sent, and raise unless all of it was acknowledged."""

    def send_offsets(self, offsets: Mapping[Partition, Committed], membership: object) -> None: ...

    def commit(self) -> None: ...

    def close(self) -> None:
        """Let go at once. An open transaction stays open."""


class Client(Protocol):
    def reader(self, headers: bool = False) -> Reader: ...

    def member(
        self, group: str, topics: Sequence[str], instance: str | None = None, apart: bool = False
    ) -> Member:
        """A group takes members that are `apart`, or members that are not, but never both."""

    def producer(self, transactional_id: str | None = None, size: int = 0) -> Producer:
        """With an id, first fence the id's last producer and settle its open transaction.

        `size` is the bytes of an unusually large transaction, which is given more time.
        """

    def topics(self, names: Collection[str]) -> dict[str, Topic]:
        """Fresh metadata for those of the topics that exist."""

    def brokers(self) -> list[int]:
        """The ids of the brokers that are up."""

    def create_topic(
        self, name: str, partitions: int, config: Mapping[str, str], copies: int = -1
    ) -> None:
        """Create the topic unless it exists. With -1 copies, the cluster decides how many."""

    def topic_config(self, name: str) -> dict[str, str]: ...

    def configure_topic(self, name: str, config: Mapping[str, str]) -> None:
        """Change these settings, and no others."""

    def offsets(self, partitions: Collection[Partition], at: int) -> dict[Partition, int]:
        """The offsets at START, END or STABLE_END, or the first at or after a time in ms.

        A partition with nothing that late gives its STABLE_END.
        """

    def delete_before(self, partition: Partition, offset: int) -> None: ...

    def close(self) -> None: ...
