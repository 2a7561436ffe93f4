"""The port on kafka-python."""

import threading
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from typing import Any

import kafka
from kafka import OffsetAndMetadata, TopicPartition, errors
from kafka.admin import ConfigResource
from kafka.coordinator.assignors.range import RangePartitionAssignor

from .. import port
from ..port import Assignment, Committed, Headers, Message, Partition, Polled
from . import advice, header_names, tuning
from .tuning import ASK_SECONDS, SEND_SECONDS
from .turned_away import refusal_named
from .waiting import on_a_thread, within

# This client takes tens of microseconds a message, and a batch must fit in a transaction's time.
MAX_POLL = 4000
JOIN_MS = 60_000

REFUSALS = (
    errors.CorruptRecordError,  # after which the client reads nothing more, and says nothing
    errors.IncompatibleBrokerVersion,
    errors.InconsistentGroupProtocolError,
    errors.InvalidConfigurationError,
    errors.InvalidRecordError,
    errors.InvalidReplicationFactorError,
    errors.InvalidSessionTimeoutError,
    errors.InvalidTopicError,
    errors.InvalidTransactionTimeoutError,
    errors.KafkaConfigurationError,
    errors.MessageSizeTooLargeError,
    errors.PolicyViolationError,
    errors.RecordListTooLargeError,
    errors.SaslAuthenticationFailedError,
    errors.UnsupportedCodecError,
    errors.UnsupportedSaslMechanismError,
)


def _failure(error: BaseException, context: str = "") -> port.KafkaFailure:
    text = f"{error}{context}"
    if isinstance(error, errors.FencedInstanceIdError):
        return port.Replaced(text)
    if isinstance(error, errors.OffsetOutOfRangeError | errors.LogTruncationError):
        return port.OutOfRange(text)
    if isinstance(error, errors.AuthorizationError):
        return port.Refused(advice.ACL.format(text))
    return port.Refused(text) if isinstance(error, REFUSALS) else port.Interrupted(text)


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except (errors.KafkaError, OSError) as error:
        raise _failure(error) from error


def _within(seconds: float, call: Callable[..., Any], *args: Any) -> Any:
    with _translated():
        return within(seconds, call, *args)


def _listed(partitions: Collection[Partition]) -> list[TopicPartition]:
    return [TopicPartition(*partition) for partition in partitions]


class PythonReader:
    def __init__(self, config: dict[str, Any], headers: bool = False) -> None:
        header_names.forgive()
        with _translated():
            self._consumer = kafka.KafkaConsumer(**config)
        self._headers = headers

    def read_from(self, offsets: Mapping[Partition, int]) -> None:
        self._consumer.assign(_listed(offsets))
        self._seek(offsets)

    def _seek(self, offsets: Mapping[Partition, int]) -> None:
        for partition, offset in offsets.items():
            self._consumer.seek(TopicPartition(*partition), offset)

    def poll(self, limit: int, timeout: float) -> Polled:
        with _translated():
            received = self._consumer.poll(timeout * 1000, min(limit, MAX_POLL))
        headers = self._headers
        return {
            (topic, number): [
                Message(
                    r.offset,
                    r.timestamp,
                    r.key,
                    r.value,
                    [(n, v or b"") for n, v in r.headers] if headers and r.headers else (),
                )
                for r in records
            ]
            for (topic, number), records in received.items()
        }

    def position(self, partition: Partition) -> int:
        with _translated():
            offset: int | None = self._consumer.position(
                TopicPartition(*partition), ASK_SECONDS * 1000
            )
        if offset is None:
            raise port.Interrupted(f"the position in {partition[0]} is not known yet")
        return offset

    def close(self) -> None:
        _within(ASK_SECONDS, self._consumer.close, False, ASK_SECONDS * 1000)


class PythonMember(PythonReader, kafka.ConsumerRebalanceListener):  # type: ignore[misc]
    def __init__(
        self, config: dict[str, Any], topics: Sequence[str], client: "PythonClient"
    ) -> None:
        super().__init__(config, headers=True)
        self.assignment: Assignment | None = None
        self._latest: Assignment | None = None
        self._joining: Future[Any] | None = None
        self._client = client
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
        group = self._consumer._coordinator
        if not self._joining and (group.rejoining or group.need_rejoin()):
            group.request_rejoin()
            self._joining = on_a_thread(group.ensure_active_group, JOIN_MS)
        if not self._joining:
            return True
        if wait([self._joining], timeout).done:
            ended, self._joining = self._joining, None
            with _translated():
                ended.result()
        return False

    def _check_not_replaced(self) -> None:
        """A fenced static member only logs it and stops its heartbeat, so ask the group."""
        me = self._consumer.group_metadata()
        if me.group_instance_id and self.assignment and time.monotonic() > self._next_check:
            self._next_check = time.monotonic() + 2
            for member in self._client.members(me.group_id):
                same_name = member["group_instance_id"] == me.group_instance_id
                if same_name and member["member_id"] != me.member_id:
                    raise port.Replaced(f"another member is now {me.group_instance_id}")

    def committed(self, partitions: Collection[Partition]) -> dict[Partition, Committed]:
        with _translated():
            found = {
                p: self._consumer.committed(TopicPartition(*p), True, ASK_SECONDS * 1000)
                for p in partitions
            }
        return {
            p: Committed(c.offset, (c.metadata or "").rstrip("\0")) for p, c in found.items() if c
        }

    def pause(self, partitions: Collection[Partition]) -> None:
        self._consumer.pause(*_listed(partitions))

    def resume(self, partitions: Collection[Partition]) -> None:
        self._consumer.resume(*_listed(partitions))


class PythonProducer:
    def __init__(self, config: dict[str, Any]) -> None:
        self._sends: list[tuple[str, bytes | None, Any]] = []
        with _translated():
            self._producer = kafka.KafkaProducer(**config)
            if config["transactional_id"]:
                try:
                    self._producer.init_transactions()
                except errors.KafkaError:
                    self.close()
                    raise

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
        try:
            sent = self._producer.send(topic, value, key, list(headers), partition, timestamp)
        except errors.KafkaError as error:
            self._check_sends()  # an earlier failed send may be the cause
            raise _send_failure(error, topic, value) from error
        self._sends.append((topic, value, sent))

    def send_many(
        self,
        topic: str,
        keys: list[bytes | None],
        values: list[bytes],
        headers: Sequence[Headers] | None = None,
    ) -> None:
        for key, value, own in zip(keys, values, headers or [()] * len(keys), strict=True):
            self.send(topic, key, value, own)

    def flush(self) -> None:
        with suppress(errors.KafkaTimeoutError):
            self._producer.flush(SEND_SECONDS)
        # `flush` and `commit_transaction` can both succeed over a batch that expired.
        self._check_sends()
        for topic, value, sent in self._sends:
            if not sent.is_done:
                try:
                    sent.get(0.1)  # `flush` can return just before the last futures are told
                except errors.KafkaError as error:
                    raise _send_failure(error, topic, value) from error
        self._sends.clear()

    def _check_sends(self) -> None:
        for topic, value, sent in self._sends:
            if sent.exception:
                raise _send_failure(sent.exception, topic, value)

    def send_offsets(self, offsets: Mapping[Partition, Committed], membership: object) -> None:
        # confluent-kafka ends each note with a NUL, and reads past the end of one that has none.
        listed = {
            TopicPartition(*p): OffsetAndMetadata(offset, f"{note}\0")
            for p, (offset, note) in offsets.items()
        }
        _within(SEND_SECONDS, self._producer.send_offsets_to_transaction, listed, membership)

    def commit(self) -> None:
        _within(SEND_SECONDS, self._producer.commit_transaction)

    def close(self) -> None:
        with suppress(errors.KafkaError):
            self._producer.close(0)


def _send_failure(error: BaseException, topic: str, value: bytes | None) -> port.KafkaFailure:
    return _failure(error, f" (sending {len(value or b'')} bytes to {topic})")


class PythonClient:
    def __init__(self, servers: str, settings: Mapping[str, Any]) -> None:
        self._servers = servers
        self._settings = settings
        self._admin: Any = None
        self._admin_lock = threading.Lock()
        kinds = kafka.KafkaConsumer, kafka.KafkaProducer
        for name in settings:
            if not any(name.replace(".", "_") in kind.DEFAULT_CONFIG for kind in kinds):
                raise port.Refused(f"kafka-python has no setting {name}")

    def _config(self, kind: Any, tuned: Mapping[str, Any], **fixed: Any) -> dict[str, Any]:
        common = {
            **tuning.COMMON,
            "metrics.enabled": False,
            "bootstrap.timeout.ms": ASK_SECONDS * 1000,
            "metadata.max.age.ms": tuning.METADATA_AGE_MS,
        }
        always = {"bootstrap_servers": self._servers.split(","), "allow_auto_create_topics": False}
        merged = {**common, **tuned, **self._settings, **always, **fixed}
        named = {name.replace(".", "_"): value for name, value in merged.items()}
        return {name: value for name, value in named.items() if name in kind.DEFAULT_CONFIG}

    def _consumer_config(
        self, tuned: Mapping[str, Any], group: str | None = None, instance: str | None = None
    ) -> dict[str, Any]:
        return self._config(
            kafka.KafkaConsumer,
            {**tuned, "fetch.max.wait.ms": tuning.FETCH_WAIT_MS},
            group_id=group,
            group_instance_id=instance,
            isolation_level="read_committed",
            enable_auto_commit=False,
            auto_offset_reset="none",
            partition_assignment_strategy=[RangePartitionAssignor],
        )

    def reader(self, headers: bool = False) -> PythonReader:
        # It fetches only once between two polls, which must keep up with a whole group's journal.
        return PythonReader(self._consumer_config({"max.partition.fetch.bytes": 16 << 20}), headers)

    def member(
        self, group: str, topics: Sequence[str], instance: str | None = None
    ) -> PythonMember:
        return PythonMember(self._consumer_config(tuning.MEMBER, group, instance), topics, self)

    def producer(self, transactional_id: str | None = None, size: int = 0) -> PythonProducer:
        tuned = {**tuning.PRODUCER, **tuning.transactions(size)}
        tuned["max.block.ms"] = int(SEND_SECONDS * 1000)
        fixed = {"transactional_id": transactional_id, "enable_idempotence": True, "acks": -1}
        return PythonProducer(self._config(kafka.KafkaProducer, tuned, **fixed))

    def _ask(self, question: Callable[[Any], Any]) -> Any:
        with self._admin_lock, _translated():
            if self._admin is None:
                with refusal_named():
                    self._admin = kafka.KafkaAdminClient(**self._config(kafka.KafkaAdminClient, {}))
        return _within(ASK_SECONDS, question, self._admin)

    def members(self, group: str) -> Any:
        return self._ask(lambda admin: admin.describe_groups([group]))[group]["members"]

    def topics(self, names: Collection[str]) -> dict[str, port.Topic]:
        found = {}
        for topic in self._ask(lambda admin: admin.describe_topics(list(names))):
            error = errors.for_code(topic["error_code"])
            if error is errors.NoError:
                identity = str(topic["topic_id"]).replace("-", "")
                found[topic["name"]] = port.Topic(identity, len(topic["partitions"]))
            elif error is not errors.UnknownTopicOrPartitionError:
                raise _failure(error(), f" (asking for topic {topic['name']})")
        return found

    def create_topic(self, name: str, partitions: int, config: Mapping[str, str]) -> None:
        asked = {name: {"num_partitions": partitions, "configs": config}}
        (topic,) = self._ask(lambda admin: admin.create_topics(asked, raise_errors=False))["topics"]
        error = errors.for_code(topic["error_code"])
        if error not in (errors.NoError, errors.TopicAlreadyExistsError):
            raise _failure(error(topic["error_message"]))

    def topic_config(self, name: str) -> dict[str, str]:
        asked = [ConfigResource("TOPIC", name)]
        answer = self._ask(lambda admin: admin.describe_configs(asked, config_filter="all"))
        if not (entries := answer["topic"][name]):  # the client drops this call's error code
            if name not in self.topics([name]):
                raise port.Interrupted(f"topic {name} is not known yet")
            raise port.Refused(f"not authorized to describe the configuration of topic {name}")
        return {key: entry["value"] for key, entry in entries.items()}

    def offsets(self, partitions: Collection[Partition], at: int) -> dict[Partition, int]:
        if not partitions:
            return {}
        asked = dict.fromkeys(_listed(partitions), port.END if at == port.STABLE_END else at)
        isolation = "read_uncommitted" if at == port.END else "read_committed"
        answer = self._ask(lambda admin: admin.list_partition_offsets(asked, isolation))
        found = {(p.topic, p.partition): entry.offset for p, entry in answer.items()}
        if at >= 0:
            found |= self.offsets([p for p in found if found[p] < 0], port.STABLE_END)
        return found

    def delete_before(self, partition: Partition, offset: int) -> None:
        self._ask(lambda admin: admin.delete_records({TopicPartition(*partition): offset}))

    def close(self) -> None:
        if self._admin:
            _within(ASK_SECONDS, self._admin.close)
