"""The port on confluent-kafka."""

import logging
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from operator import methodcaller
from typing import Any

import confluent_kafka as ck
from confluent_kafka import KafkaError, KafkaException, TopicPartition, admin

from .. import port
from ..port import Assignment, Committed, Headers, Message, Partition, Polled
from . import advice, tuning
from .tuning import ASK_SECONDS, SEND_SECONDS
from .waiting import within

log = logging.getLogger("librdkafka")
log.addHandler(logging.NullHandler())  # silent, as kafka-python is, unless logging is set up

REFUSALS = {
    "_BAD_COMPRESSION",
    "_INVALID_ARG",
    "_NOT_IMPLEMENTED",
    "_UNSUPPORTED_FEATURE",
    "INCONSISTENT_GROUP_PROTOCOL",
    "INVALID_CONFIG",
    "INVALID_RECORD",
    "INVALID_REPLICATION_FACTOR",
    "INVALID_SESSION_TIMEOUT",
    "INVALID_TRANSACTION_TIMEOUT",
    "MSG_SIZE_TOO_LARGE",
    "POLICY_VIOLATION",
    "RECORD_LIST_TOO_LARGE",
    "SASL_AUTHENTICATION_FAILED",
    "TOPIC_EXCEPTION",
}

# If a header's name is not UTF-8, `headers()` returns a broken list with an exception pending.
# A plain call would let both through; this one raises SystemError.
_headers_of = methodcaller("headers")


def _failure(error: KafkaError, context: str = "") -> port.KafkaFailure:
    text = f"{error.str()}{context}"
    # A fatal error hides its own code behind _FATAL.
    if error.name() == "FENCED_INSTANCE_ID" or "Static consumer fenced" in text:
        return port.Replaced(text)
    if error.name() in ("_AUTO_OFFSET_RESET", "OFFSET_OUT_OF_RANGE"):
        return port.OutOfRange(text)
    if error.name() == "_AUTHENTICATION":
        return port.Refused(advice.LOGIN.format(text))
    if error.name().endswith("_AUTHORIZATION_FAILED"):
        return port.Refused(advice.ACL.format(text))
    if error.name() == "_SSL" or advice.is_alert(text):
        return port.Refused(advice.TLS.format(text))
    return port.Refused(text) if error.name() in REFUSALS else port.Interrupted(text)


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except KafkaException as exception:
        raise _failure(exception.args[0]) from exception
    except TimeoutError as exception:
        raise port.Interrupted("the cluster did not answer in time") from exception


def _listed(partitions: Collection[Partition]) -> list[TopicPartition]:
    return [TopicPartition(*partition) for partition in partitions]


def _note(committed: TopicPartition) -> str:
    try:
        return committed.metadata or ""
    except UnicodeDecodeError:  # the client reads past the end of another program's note
        return ""


class ConfluentReader:
    # librdkafka asks after a reader's group, though it never joins it and reads without it.
    _harmless: tuple[str, ...] = ("GROUP_AUTHORIZATION_FAILED",)

    def __init__(self, config: dict[str, Any], headers: bool = False) -> None:
        with _translated():
            self._consumer = ck.Consumer(config)
        self._headers = headers
        self._starts: dict[Partition, int] = {}
        self._failure: port.KafkaFailure | None = None

    def read_from(self, offsets: Mapping[Partition, int]) -> None:
        self._starts, self._failure = dict(offsets), None
        with _translated():
            self._consumer.assign([TopicPartition(*p, offset) for p, offset in offsets.items()])

    def poll(self, limit: int, timeout: float) -> Polled:
        if failure := self._failure:
            self._failure = None
            raise failure
        with _translated():
            received: list[Any] = self._consumer.consume(limit, 0)
            # `consume` with a timeout would wait for a full batch.
            if not received and timeout and (first := self._consumer.poll(timeout)) is not None:
                received = [first, *self._consumer.consume(limit - 1, 0)]
        polled: Polled = {}
        topic = number = None
        for raw in received:
            if error := raw.error():
                if error.name() not in self._harmless:
                    self._failure = _failure(error)  # raised next time, so no message is dropped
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
        return polled

    def position(self, partition: Partition) -> int:
        with _translated():
            (found,) = self._consumer.position(_listed([partition]))
        return max(found.offset, self._starts[partition])

    def close(self) -> None:
        with _translated():
            within(ASK_SECONDS, self._consumer.close)


class ConfluentMember(ConfluentReader):
    _harmless = ()

    def __init__(self, config: dict[str, Any], topics: Sequence[str]) -> None:
        super().__init__(config, headers=True)
        self.assignment: Assignment | None = None
        self._is_onlooker = not topics
        if topics:
            self._consumer.subscribe(list(topics), self._assigned, self._revoked, self._revoked)

    def _assigned(self, consumer: ck.Consumer, partitions: list[TopicPartition]) -> None:
        consumer.assign([])
        owned = frozenset((p.topic, p.partition) for p in partitions)
        self.assignment = Assignment(owned, consumer.consumer_group_metadata())

    def _revoked(self, consumer: ck.Consumer, partitions: list[TopicPartition]) -> None:
        self.assignment = None

    def read_from(self, offsets: Mapping[Partition, int]) -> None:
        self.resume(offsets)  # a pause outlives the assignment that it was made in
        super().read_from(offsets)

    def committed(self, partitions: Collection[Partition]) -> dict[Partition, Committed]:
        if not partitions:
            return {}
        try:
            with _translated():
                found = self._consumer.committed(_listed(partitions), ASK_SECONDS)
        except port.Interrupted:
            if self._is_onlooker:  # a refused group shows only as a timeout, and in a poll
                self.poll(100, 0)
                if isinstance(self._failure, port.Refused):
                    raise self._failure from None
            raise
        for p in found:
            if p.error:
                raise _failure(p.error)
        return {
            (p.topic, p.partition): Committed(p.offset, _note(p)) for p in found if p.offset >= 0
        }

    def pause(self, partitions: Collection[Partition]) -> None:
        with _translated():
            self._consumer.pause(_listed(partitions))

    def resume(self, partitions: Collection[Partition]) -> None:
        with _translated():
            self._consumer.resume(_listed(partitions))


class ConfluentProducer:
    def __init__(self, config: dict[str, Any]) -> None:
        failures: list[port.KafkaFailure] = []

        def failed(error: KafkaError, message: ck.Message) -> None:
            failures.append(
                _failure(error, f" (sending {len(message)} bytes to {message.topic()})")
            )

        self._failures = failures
        with _translated():
            reports = {"on_delivery": failed, "delivery.report.only.error": True}
            self._producer = ck.Producer(config | reports)
            if "transactional.id" in config:
                self._producer.init_transactions(SEND_SECONDS)

    def begin(self) -> None:
        with _translated():
            self._producer.begin_transaction()

    def send(
        self,
        topic: str,
        key: bytes | None,
        value: bytes | None,
        headers: Headers = (),
        partition: int | None = None,
        timestamp: int | None = None,
    ) -> None:
        number = -1 if partition is None else partition
        try:
            self._producer.produce(
                topic, value, key, number, timestamp=timestamp or 0, headers=list(headers)
            )
        except BufferError:
            self.flush()
            self.send(topic, key, value, headers, partition, timestamp)
        except KafkaException as exception:
            with _translated():
                self._producer.poll(0)  # an earlier failed send may be the cause
            context = f" (sending {len(value or b'')} bytes to {topic})"
            raise (self._failures or [_failure(exception.args[0], context)])[0] from exception

    def send_many(
        self,
        topic: str,
        keys: list[bytes | None],
        values: list[bytes],
        headers: Sequence[Headers] | None = None,
    ) -> None:
        produce = self._producer.produce
        for key, value, own in zip(keys, values, headers or [()] * len(keys), strict=True):
            try:
                if own:
                    produce(topic, value, key, headers=list(own))
                else:
                    produce(topic, value, key)
            except (BufferError, KafkaException):
                self.send(topic, key, value, own)

    def flush(self) -> None:
        with _translated():
            unsent = self._producer.flush(SEND_SECONDS)
        if self._failures:
            raise self._failures[0]
        if unsent:
            raise port.Interrupted(f"{unsent} messages were not acknowledged in time")

    def send_offsets(self, offsets: Mapping[Partition, Committed], membership: object) -> None:
        listed = [TopicPartition(*p, offset, note) for p, (offset, note) in offsets.items()]
        with _translated():
            # librdkafka ignores this timeout while it waits for the group's coordinator.
            send = self._producer.send_offsets_to_transaction
            within(SEND_SECONDS + 1, send, listed, membership, SEND_SECONDS)

    def commit(self) -> None:
        with _translated():
            self._producer.commit_transaction(SEND_SECONDS)

    def close(self) -> None:
        with suppress(KafkaException):  # a fenced producer raises its last error again
            self._producer.purge(blocking=False)
            self._producer.poll(0)
        del self._producer


class ConfluentClient:
    def __init__(self, servers: str, settings: Mapping[str, Any]) -> None:
        self._servers = servers
        self._settings = settings
        self._connection_errors: list[KafkaError] = []
        with _translated():
            # Offsets are asked of the leaders in the cache, which would miss a new partition.
            fresh = {"metadata.max.age.ms": 1000}
            config = self._config(fresh, {"error_cb": self._connection_errors.append})
            self._admin = admin.AdminClient(config)

    def _config(self, tuned: Mapping[str, Any], fixed: Mapping[str, Any]) -> dict[str, Any]:
        common = {**tuning.COMMON, "socket.nagle.disable": True, "logger": log}
        always = {"bootstrap.servers": self._servers, "allow.auto.create.topics": False}
        return {**common, **tuned, **self._settings, **always, **fixed}

    def _consumer_config(self, tuned: Mapping[str, Any], group: str) -> dict[str, Any]:
        fetching = {
            "fetch.wait.max.ms": tuning.FETCH_WAIT_MS,
            "fetch.queue.backoff.ms": 10,
            "fetch.error.backoff.ms": 100,
            "topic.metadata.refresh.interval.ms": tuning.METADATA_AGE_MS,
        }
        fixed = {
            "group.id": group,
            "isolation.level": "read_committed",
            "enable.auto.commit": False,
            "auto.offset.reset": "error",
            "partition.assignment.strategy": "range",
        }
        return self._config({**fetching, **tuned}, fixed)

    def reader(self, headers: bool = False) -> ConfluentReader:
        # librdkafka insists on a group's name, though a reader never joins it.
        return ConfluentReader(self._consumer_config({}, "streamnb-reader"), headers)

    def member(
        self, group: str, topics: Sequence[str], instance: str | None = None
    ) -> ConfluentMember:
        static = {"group.instance.id": instance} if instance else {}
        return ConfluentMember(self._consumer_config(tuning.MEMBER, group) | static, topics)

    def producer(self, transactional_id: str | None = None, size: int = 0) -> ConfluentProducer:
        tuned: dict[str, Any] = {**tuning.PRODUCER, "partitioner": "murmur2_random"}
        fixed: dict[str, Any] = {"enable.idempotence": True}
        if transactional_id:
            tuned |= tuning.transactions(size)
            # Bootstrapping again leaves it waiting on a dead link to the group's coordinator.
            tuned["metadata.recovery.strategy"] = "none"
            fixed["transactional.id"] = transactional_id
        return ConfluentProducer(self._config(tuned, fixed))

    def _answer(self, future: Any) -> Any:
        """Wait for an admin call. A refused login shows only as a timeout and a callback."""
        try:
            with _translated():
                return future.result(2 * ASK_SECONDS)
        except port.Interrupted:
            self._admin.poll(0)
            for error in self._connection_errors:
                if isinstance(refusal := _failure(error), port.Refused):
                    raise refusal from None
            raise
        finally:
            self._admin.poll(0)
            self._connection_errors.clear()

    def topics(self, names: Collection[str]) -> dict[str, port.Topic]:
        asked = ck.TopicCollection(list(names))
        found = {}
        for name, future in self._admin.describe_topics(asked, request_timeout=ASK_SECONDS).items():
            try:
                topic = self._answer(future)
                found[name] = port.Topic(_topic_id(topic.topic_id), len(topic.partitions))
            except port.KafkaFailure as failure:
                if _code(future) != "UNKNOWN_TOPIC_OR_PART":
                    raise type(failure)(f"{failure} (asking for topic {name})") from failure
        return found

    def create_topic(self, name: str, partitions: int, config: Mapping[str, str]) -> None:
        topic = admin.NewTopic(name, partitions, config=dict(config))  # type: ignore[attr-defined]
        future = self._admin.create_topics([topic], request_timeout=2 * ASK_SECONDS)[name]
        try:
            self._answer(future)
        except port.Interrupted:
            if _code(future) != "TOPIC_ALREADY_EXISTS":
                raise

    def topic_config(self, name: str) -> dict[str, str]:
        resource = admin.ConfigResource(admin.ResourceType.TOPIC, name)  # type: ignore[attr-defined]
        futures = self._admin.describe_configs([resource], request_timeout=ASK_SECONDS)
        return {key: entry.value for key, entry in self._answer(futures[resource]).items()}

    def offsets(self, partitions: Collection[Partition], at: int) -> dict[Partition, int]:
        if not partitions:
            return {}
        specs: Any = admin.OffsetSpec  # type: ignore[attr-defined]
        spec = specs.earliest() if at == port.START else specs.latest()
        levels = ck.IsolationLevel
        futures = self._admin.list_offsets(
            dict.fromkeys(_listed(partitions), spec if at < 0 else specs.for_timestamp(at)),
            isolation_level=levels.READ_UNCOMMITTED if at == port.END else levels.READ_COMMITTED,
            request_timeout=ASK_SECONDS,
        )
        found = {(p.topic, p.partition): self._answer(f).offset for p, f in futures.items()}
        if at >= 0:
            found |= self.offsets([p for p in found if found[p] < 0], port.STABLE_END)
        return found

    def delete_before(self, partition: Partition, offset: int) -> None:
        asked = [TopicPartition(*partition, offset)]
        for future in self._admin.delete_records(asked, request_timeout=ASK_SECONDS).values():
            self._answer(future)

    def close(self) -> None:
        del self._admin


def _code(future: Any) -> str | None:
    return future.exception().args[0].name() if future.done() else None


def _topic_id(uuid: Any) -> str:
    halves = uuid.get_most_significant_bits(), uuid.get_least_significant_bits()
    return "".join(f"{half % 2**64:016x}" for half in halves)
