"""The port on confluent-kafka."""

import logging
import os
import threading
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import confluent_kafka as ck
from confluent_kafka import KafkaError, TopicPartition, admin

from ... import port
from ...port import Partition
from ...security.tokens import TOKENS, Tokens
from .. import tuning
from ..batches import BatchSize
from ..named_member import Holder, NamedMember
from ..tuning import ASK_SECONDS
from .consumers import ConfluentMember, ConfluentReader
from .producer import ConfluentProducer
from .stranded import has_no_broker
from .translation import as_listed, failure_of, translated

log = logging.getLogger("librdkafka")
log.addHandler(logging.NullHandler())  # silent, as kafka-python is, unless logging is set up

HANDSHAKES = ("_SSL", "_AUTHENTICATION")
# The shortest that brokers allow by default, since the group waits so long for a member that died.
SESSION = {"session.timeout.ms": 6000}


class ConfluentClient:
    def __init__(self, servers: str, settings: Mapping[str, Any]) -> None:
        self._servers = servers
        self._settings = dict(settings)
        self._tokens: Tokens | None = self._settings.pop(TOKENS, None)
        self._batch_size = BatchSize(self._settings.pop("batch.size", None))
        self._silence_ms = self._settings.get("request.timeout.ms", tuning.SILENCE_MS)
        self._connection_errors: list[KafkaError] = []
        self._has_logged_in = False
        self._admin_client: admin.AdminClient | None = None
        self._admin_lock = threading.Lock()

    @property
    def _admin(self) -> admin.AdminClient:
        if self._tokens:
            self._tokens.current()  # renews the token in good time, or says why there is none
        with self._admin_lock, translated():
            if self._admin_client is None:
                tuned = {
                    # Offsets are asked of the leaders in the cache, which would miss a new one.
                    "metadata.max.age.ms": tuning.METADATA_AGE_MS,
                }
                config = self._config(tuned, {"error_cb": self._connection_errors.append})
                self._admin_client = admin.AdminClient(config)
            return self._admin_client

    def _config(self, tuned: Mapping[str, Any], fixed: Mapping[str, Any]) -> dict[str, Any]:
        common = {
            **tuning.COMMON,
            "socket.nagle.disable": True,
            # It asks only one broker for news of the leaders, until that one times out.
            "socket.timeout.ms": self._silence_ms,
            "socket.connection.setup.timeout.ms": max(self._silence_ms, 1000),
            "topic.metadata.refresh.interval.ms": tuning.METADATA_AGE_MS,
            "metadata.max.age.ms": 900_000,  # its default, which would follow the interval
            "logger": log,
        }
        if tokens := self._tokens:
            tokens.current()  # the client would wait 10 s for its first, and not say why
            common["oauth_cb"] = lambda _: (*tokens.current(), "streamnb", tokens.extensions)
        always = {"bootstrap.servers": self._servers, "allow.auto.create.topics": False}
        return {**common, **tuned, **self._settings, **always, **fixed}

    def _consumer_config(self, tuned: Mapping[str, Any], group: str) -> dict[str, Any]:
        fetching = {
            "fetch.wait.max.ms": tuning.FETCH_WAIT_MS,
            "fetch.max.bytes": 16 << 20,  # which must arrive within the socket's timeout
            "fetch.queue.backoff.ms": 10,
            "fetch.error.backoff.ms": 100,
        }
        fixed = {
            "group.protocol": "classic",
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
        self, group: str, topics: Sequence[str], instance: str | None = None, apart: bool = False
    ) -> port.Member:
        config = self._consumer_config(tuning.MEMBER | SESSION, group)
        if apart:
            config["partition.assignment.strategy"] = "roundrobin"
        if not topics:
            return ConfluentMember(config, topics)
        # When its coordinator fails, librdkafka joins as a new member. Only by a name does the
        # group know that it need not wait for the old one.
        config["group.instance.id"] = instance or f"unnamed-{os.urandom(8).hex()}"
        return NamedMember(
            lambda: ConfluentMember(config, topics, leaves=not instance),
            lambda: self._holder(group, instance) if instance else None,  # no rival has its name
            config["session.timeout.ms"],
        )

    def _holder(self, group: str, instance: str) -> Holder | None:
        futures = self._admin.describe_consumer_groups([group], request_timeout=ASK_SECONDS)
        found = self._answer(futures[group])
        is_stable = found.state == ck.ConsumerGroupState.STABLE
        named = (member for member in found.members if member.group_instance_id == instance)
        return next((Holder(member.member_id, is_stable) for member in named), None)

    def producer(self, transactional_id: str | None = None, size: int = 0) -> ConfluentProducer:
        tuned: dict[str, Any] = {**tuning.PRODUCER, "partitioner": "murmur2_random"}
        fixed: dict[str, Any] = {"enable.idempotence": True, "batch.size": self._batch_size.bytes}
        if transactional_id:
            tuned |= tuning.transactions(size)
            limit = (tuned | self._settings)["transaction.timeout.ms"]  # librdkafka insists
            tuned["socket.timeout.ms"] = min(self._silence_ms, limit)
            # Bootstrapping again leaves it waiting on a dead link to the group's coordinator.
            tuned["metadata.recovery.strategy"] = "none"
            fixed["transactional.id"] = transactional_id
        return ConfluentProducer(self._config(tuned, fixed), self._batch_size)

    def _answer(self, future: Any) -> Any:
        """Wait for an admin call. A refused login shows only as a timeout and a callback."""
        try:
            with translated():
                answer = future.result(2 * ASK_SECONDS)
        except port.Interrupted as failure:
            self._admin.poll(0)
            for error in self._connection_errors:
                if isinstance(refusal := failure_of(error), port.Refused) and self._is_final(error):
                    raise refusal from None
            if self._has_logged_in and has_no_broker(self._admin):
                self._admin_client = None
            if cut := [e.str() for e in self._connection_errors if e.name() in HANDSHAKES]:
                raise port.Interrupted(f"{failure}, after {cut[-1]}") from None
            raise
        finally:
            self._admin.poll(0)
            self._connection_errors.clear()
        self._has_logged_in = True
        return answer

    def _is_final(self, refusal: KafkaError) -> bool:
        """librdkafka goes on showing a token that has expired while its issuer was away."""
        return not (self._tokens and self._has_logged_in and refusal.name() == "_AUTHENTICATION")

    def topics(self, names: Collection[str]) -> dict[str, port.Topic]:
        asked = ck.TopicCollection(list(names))
        found = {}
        for name, future in self._admin.describe_topics(asked, request_timeout=ASK_SECONDS).items():
            try:
                topic = self._answer(future)
                found[name] = _described(topic)
            except port.KafkaFailure as failure:
                if _code(future) != "UNKNOWN_TOPIC_OR_PART":
                    raise type(failure)(f"{failure} (asking for topic {name})") from failure
        return found

    def brokers(self) -> list[int]:
        cluster = self._answer(self._admin.describe_cluster(request_timeout=ASK_SECONDS))
        return sorted(node.id for node in cluster.nodes)

    def create_topic(
        self, name: str, partitions: int, config: Mapping[str, str], copies: int = -1
    ) -> None:
        topic = admin.NewTopic(name, partitions, copies, config=dict(config))  # type: ignore[attr-defined]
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

    def configure_topic(self, name: str, config: Mapping[str, str]) -> None:
        kinds: Any = admin
        entries = [
            kinds.ConfigEntry(key, value, incremental_operation=kinds.AlterConfigOpType.SET)
            for key, value in config.items()
        ]
        resource = kinds.ConfigResource("topic", name, incremental_configs=entries)
        futures = self._admin.incremental_alter_configs([resource], request_timeout=ASK_SECONDS)
        self._answer(futures[resource])

    def offsets(self, partitions: Collection[Partition], at: int) -> dict[Partition, int]:
        if not partitions:
            return {}
        specs: Any = admin.OffsetSpec  # type: ignore[attr-defined]
        spec = specs.earliest() if at == port.START else specs.latest()
        levels = ck.IsolationLevel
        futures = self._admin.list_offsets(
            dict.fromkeys(as_listed(partitions), spec if at < 0 else specs.for_timestamp(at)),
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
        self._admin_client = None


def _code(future: Any) -> str | None:
    return future.exception().args[0].name() if future.done() else None


def _described(topic: Any) -> port.Topic:
    uuid = topic.topic_id
    halves = uuid.get_most_significant_bits(), uuid.get_least_significant_bits()
    identity = "".join(f"{half % 2**64:016x}" for half in halves)
    # A broker that is down is listed too.
    replicas = tuple(node.id for first in topic.partitions[:1] for node in first.replicas)
    return port.Topic(identity, len(topic.partitions), replicas)
