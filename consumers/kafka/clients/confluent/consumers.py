"""A reader and a member on confluent-kafka."""

import time
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import confluent_kafka as ck
from confluent_kafka import TopicPartition

from ... import port
from ...port import Assignment, Committed, Message, Partition, Polled
from ..batches import OPEN_SETTING, unopened
from ..tuning import ASK_SECONDS
from ..waiting import on_a_thread, within
from .stranded import Contact
from .translation import as_listed, failure_of, translated
from .unopened import batch_at, is_unopened

# If a header's name is not UTF-8, `headers()` returns a broken list with an exception pending.
# A plain call would let both through; this one raises SystemError.
_headers_of: Callable[[Any], Any] = partial(ck.Message.headers)


def _note(committed: TopicPartition) -> str:
    try:
        return committed.metadata or ""
    except UnicodeDecodeError:  # the client reads past the end of another program's note
        return ""


class ConfluentReader:
    # librdkafka asks after a reader's group, though it never joins it and reads without it.
    _harmless: tuple[str, ...] = ("GROUP_AUTHORIZATION_FAILED",)

    def __init__(self, config: dict[str, Any], headers: bool = False) -> None:
        with translated():
            self._consumer = ck.Consumer(config)
        self._config, self._headers = config, headers
        self._passed: dict[Partition, range] = {}  # the last batch that could not be opened
        self._starts: dict[Partition, int] = {}
        self._failure: port.KafkaFailure | None = None
        self._contact = Contact()

    def read_from(self, offsets: Mapping[Partition, int]) -> None:
        self._starts, self._passed, self._failure = dict(offsets), {}, None
        with translated():
            self._consumer.assign([TopicPartition(*p, offset) for p, offset in offsets.items()])
            # `assign` returns before the client's thread forgets the old positions, which would
            # pass unread messages off as read. That thread answers this question only afterwards.
            self._consumer.assignment()

    def poll(self, limit: int, timeout: float) -> Polled:
        if failure := self._failure:
            self._failure = None
            raise failure
        with translated():
            received: list[Any] = self._consumer.consume(limit, 0)
            # `consume` with a timeout would wait for a full batch.
            if not received and timeout and (first := self._consumer.poll(timeout)) is not None:
                received = [first, *self._consumer.consume(limit - 1, 0)]
        if received:
            self._contact.renew()
        elif (watched := self._topic()) and self._contact.is_lost(self._consumer, watched):
            self._start_over()
        polled: Polled = {}
        stuck: dict[Partition, int] = {}
        topic = number = None
        for raw in received:
            if error := raw.error():
                if is_unopened(raw):
                    stuck[raw.topic(), raw.partition()] = raw.offset()
                elif error.name() not in self._harmless:
                    self._failure = failure_of(error)  # raised next time, so no message is dropped
                continue
            if raw.partition() != number or raw.topic() != topic:
                topic, number = raw.topic(), raw.partition()
                messages = polled.setdefault((topic, number), [])
            try:
                found = self._headers and _headers_of(raw)
            except SystemError:
                found = None
            headers = [(name, value or b"") for name, value in found] if found else ()
            messages.append(
                Message(raw.offset(), raw.timestamp()[1], raw.key(), raw.value(), headers)
            )
        for partition, offset in stuck.items():
            try:
                with translated():
                    self._meet_unopened(partition, offset, polled)
            except port.KafkaFailure as failure:
                self._failure = failure
        return polled

    def _topic(self) -> str | None:
        return next((topic for topic, _ in self._starts), None)

    def _start_over(self) -> None:
        positions = {partition: self.position(partition) for partition in self._starts}
        self._replace_consumer()
        self.read_from(positions)

    def _replace_consumer(self) -> None:
        with translated():
            stranded, self._consumer = self._consumer, ck.Consumer(self._config)
        self._contact.renew()
        on_a_thread(stranded.close)

    def _meet_unopened(self, partition: Partition, first: int, polled: Polled) -> None:
        raise port.Refused(self._stand_in(partition, self._batch_at(partition, first)).unopened)

    def _batch_at(self, partition: Partition, first: int) -> range:
        self._consumer.pause(as_listed([partition]))  # or it would try the batch again meanwhile
        try:
            return batch_at(self._config, partition, first)
        finally:
            self._consumer.resume(as_listed([partition]))

    def _stand_in(self, partition: Partition, offsets: range) -> Message:
        return unopened(partition, offsets, self._config[OPEN_SETTING])

    def position(self, partition: Partition) -> int:
        with translated():
            (found,) = self._consumer.position(as_listed([partition]))
        return max(found.offset, self._starts[partition])

    def close(self) -> None:
        # The client can fail to build its own exception here. The consumer is spent either way.
        with translated(), suppress(SystemError):
            within(ASK_SECONDS, self._close)

    def _close(self) -> None:
        self._consumer.close()


class ConfluentMember(ConfluentReader):
    # The group goes on with the other topics.
    _harmless = (
        "UNKNOWN_TOPIC_OR_PART",
        "UNKNOWN_TOPIC_ID",
        "_UNKNOWN_TOPIC",
        "_UNKNOWN_PARTITION",
    )

    def __init__(self, config: dict[str, Any], topics: Sequence[str], leaves: bool = False) -> None:
        """A named member keeps its place when it closes, unless it `leaves`."""
        super().__init__(config, headers=True)
        self._leaves = leaves
        self.assignment: Assignment | None = None
        self._topics = list(topics)
        if topics:
            self._subscribe()

    def _subscribe(self) -> None:
        self._consumer.subscribe(self._topics, self._assigned, self._revoked, self._revoked)

    def _topic(self) -> str | None:
        return next(iter(self._topics), None)

    def _start_over(self) -> None:
        self._replace_consumer()
        self.assignment, self._starts, self._passed = None, {}, {}
        self._subscribe()

    def _assigned(self, consumer: ck.Consumer, partitions: list[TopicPartition]) -> None:
        consumer.assign([])
        owned = frozenset((p.topic, p.partition) for p in partitions)
        self.assignment = Assignment(owned, consumer.consumer_group_metadata())

    def _revoked(self, consumer: ck.Consumer, partitions: list[TopicPartition]) -> None:
        if consumer is self._consumer:  # and not one that was replaced, as it closes
            self.assignment = None

    def _meet_unopened(self, partition: Partition, first: int, polled: Polled) -> None:
        # A pause takes the client back to the last message, and so to a batch that was passed.
        passed = self._passed.get(partition, range(0))
        offsets = passed if first < passed.stop else self._batch_at(partition, first)
        if offsets is not passed:
            self._passed[partition], self._starts[partition] = offsets, offsets.stop
            polled.setdefault(partition, []).append(self._stand_in(partition, offsets))
        self._consumer.seek(TopicPartition(*partition, offsets.stop))

    def read_from(self, offsets: Mapping[Partition, int]) -> None:
        self.resume(offsets)  # a pause outlives the assignment that it was made in
        super().read_from(offsets)

    def committed(self, partitions: Collection[Partition]) -> dict[Partition, Committed]:
        if not partitions:
            return {}
        try:
            with translated():
                found = self._consumer.committed(as_listed(partitions), ASK_SECONDS)
        except port.Interrupted:
            if not self._topics:  # a refused group shows only as a timeout, and in a poll
                self.poll(100, 0)
                if isinstance(self._failure, port.Refused):
                    raise self._failure from None
            raise
        for p in found:
            if p.error:
                raise failure_of(p.error)
        return {
            (p.topic, p.partition): Committed(p.offset, _note(p)) for p in found if p.offset >= 0
        }

    def pause(self, partitions: Collection[Partition]) -> None:
        with translated():
            self._consumer.pause(as_listed(partitions))

    def resume(self, partitions: Collection[Partition]) -> None:
        with translated():
            self._consumer.resume(as_listed(partitions))

    def _close(self) -> None:
        try:
            if self._leaves:
                self._leave()
        finally:
            super()._close()

    def _leave(self) -> None:
        """The client leaves once a rebalance has ended, and then has no id."""
        deadline = time.monotonic() + ASK_SECONDS
        self._consumer.unsubscribe()
        while self._consumer.memberid() and time.monotonic() < deadline:
            self._consumer.poll(0.01)
