"""A reader and a member on kafka-python."""

import time
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import Future, wait
from typing import Any

import kafka
from kafka import TopicPartition

from ... import port
from ...port import Assignment, Committed, Message, Partition, Polled
from ..batches import unopened
from ..named_member import Holder
from ..tuning import ASK_SECONDS
from ..waiting import on_a_thread
from . import patches
from .translation import as_listed, bounded, translated

# This client takes tens of microseconds a message, and a batch must fit in a transaction's time.
MAX_POLL = 4000
JOIN_MS = 60_000


class PythonReader:
    def __init__(self, config: dict[str, Any], headers: bool = False) -> None:
        patches.open_bytes = config["receive_message_max_bytes"]
        with translated():
            self._consumer = kafka.KafkaConsumer(**config)
        self._headers = headers

    def read_from(self, offsets: Mapping[Partition, int]) -> None:
        self._consumer.assign(as_listed(offsets))
        self._seek(offsets)

    def _seek(self, offsets: Mapping[Partition, int]) -> None:
        for partition, offset in offsets.items():
            self._consumer.seek(TopicPartition(*partition), offset)

    def poll(self, limit: int, timeout: float) -> Polled:
        with translated():
            received = self._consumer.poll(timeout * 1000, min(limit, MAX_POLL))
        return {
            (topic, number): [self._message(record) for record in records]
            for (topic, number), records in received.items()
        }

    def _message(self, record: Any) -> Message:
        if type(value := record.value) is patches.Unopened:
            partition = record.topic, record.partition
            return self._stand_in(unopened(partition, value.offsets, patches.open_bytes))
        found = self._headers and record.headers
        headers = [(name, text or b"") for name, text in found] if found else ()
        return Message(record.offset, record.timestamp, record.key, value, headers)

    def _stand_in(self, message: Message) -> Message:
        raise port.Refused(message.unopened)

    def position(self, partition: Partition) -> int:
        with translated():
            offset: int | None = self._consumer.position(
                TopicPartition(*partition), ASK_SECONDS * 1000
            )
        if offset is None:
            raise port.Interrupted(f"the position in {partition[0]} is not known yet")
        return offset

    def close(self) -> None:
        bounded(ASK_SECONDS, self._consumer.close, False, ASK_SECONDS * 1000)


class PythonMember(PythonReader, kafka.ConsumerRebalanceListener):  # type: ignore[misc]
    def __init__(
        self, config: dict[str, Any], topics: Sequence[str], holder: Callable[[], Holder | None]
    ) -> None:
        super().__init__(config, headers=True)
        self.assignment: Assignment | None = None
        self._latest: Assignment | None = None
        self._joining: Future[Any] | None = None
        self._holder = holder
        self._next_check = 0.0
        if topics:
            self._consumer.subscribe(list(topics), listener=self)

    # These two run on the I/O thread, where any call that waits for the cluster raises.
    def on_partitions_assigned(self, assigned: Collection[TopicPartition]) -> None:
        owned = frozenset((p.topic, p.partition) for p in assigned)
        self.pause(owned)
        self._seek(dict.fromkeys(owned, 0))  # or `poll` would look for a position itself
        self._latest = Assignment(owned, self._consumer.group_metadata())

    def on_partitions_revoked(self, revoked: Collection[TopicPartition]) -> None:
        self._latest = None

    on_partitions_lost = on_partitions_revoked

    def _stand_in(self, message: Message) -> Message:
        return message

    def read_from(self, offsets: Mapping[Partition, int]) -> None:
        self.pause(self._consumer.assignment())
        self._seek(offsets)
        self.resume(offsets)

    def poll(self, limit: int, timeout: float) -> Polled:
        try:
            if not self._joined(timeout):
                return {}
            self._check_not_replaced()
            return super().poll(limit, timeout)
        finally:
            self.assignment = None if self._joining else self._latest

    def _joined(self, timeout: float) -> bool:
        """Wait for a join on a thread, without a break.

        The client forgets a join that ends between two polls. It then either joins again, which
        can go on for ever, or stays outside the group with its heartbeat off.
        """
        group = patches.coordinator(self._consumer)
        if not self._joining and (group.rejoining or group.need_rejoin()):
            group.request_rejoin()
            self._joining = on_a_thread(group.ensure_active_group, JOIN_MS)
        if not self._joining:
            return True
        if wait([self._joining], timeout).done:
            ended, self._joining = self._joining, None
            with translated():
                ended.result()
        return False

    def _check_not_replaced(self) -> None:
        """A fenced static member only logs it and stops its heartbeat, so ask the group."""
        me = self._consumer.group_metadata()
        if me.group_instance_id and self.assignment and time.monotonic() > self._next_check:
            self._next_check = time.monotonic() + 2
            if (holder := self._holder()) and holder.member_id != me.member_id:
                raise port.Replaced(f"another member is now {me.group_instance_id}")

    def committed(self, partitions: Collection[Partition]) -> dict[Partition, Committed]:
        with translated():
            found = {
                p: self._consumer.committed(TopicPartition(*p), True, ASK_SECONDS * 1000)
                for p in partitions
            }
        return {
            p: Committed(c.offset, (c.metadata or "").rstrip("\0")) for p, c in found.items() if c
        }

    def pause(self, partitions: Collection[Partition]) -> None:
        self._consumer.pause(*as_listed(partitions))

    def resume(self, partitions: Collection[Partition]) -> None:
        self._consumer.resume(*as_listed(partitions))
