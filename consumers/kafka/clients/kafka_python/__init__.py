"""The port on kafka-python."""

import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import kafka
from kafka import TopicPartition, errors
from kafka.admin import ConfigResource
from kafka.coordinator.assignors.range import RangePartitionAssignor
from kafka.coordinator.assignors.roundrobin import RoundRobinPartitionAssignor
from kafka.net.sasl.oauth import AbstractTokenProvider

from ... import port
from ...port import Partition
from ...security.tokens import TOKENS, Tokens
from .. import tuning
from ..batches import BatchSize
from ..named_member import Holder, NamedMember
from ..tuning import ASK_SECONDS, SEND_SECONDS
from . import patches
from .consumers import PythonMember, PythonReader
from .producer import PythonProducer
from .translation import as_listed, bounded, failure_of, refusal_named, translated


class _TokenProvider(AbstractTokenProvider):  # type: ignore[misc]
    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens

    def token(self) -> str:
        return self._tokens.current().value

    def extensions(self) -> dict[str, str]:
        return self._tokens.extensions


class PythonClient:
    def __init__(self, servers: str, settings: Mapping[str, Any]) -> None:
        self._servers = servers
        self._settings = dict(settings)
        self._tokens: Tokens | None = self._settings.pop(TOKENS, None)
        self._batch_size = BatchSize(self._settings.pop("batch.size", None))
        self._admin: Any = None
        self._admin_lock = threading.Lock()
        kinds = kafka.KafkaConsumer, kafka.KafkaProducer
        for name in self._settings:
            if not any(name.replace(".", "_") in kind.DEFAULT_CONFIG for kind in kinds):
                raise port.Refused(f"kafka-python has no setting {name}")

    def _config(self, kind: Any, tuned: Mapping[str, Any], **fixed: Any) -> dict[str, Any]:
        common = {
            **tuning.COMMON,
            "metrics.enabled": False,
            "bootstrap.timeout.ms": ASK_SECONDS * 1000,
            "metadata.max.age.ms": tuning.METADATA_AGE_MS,
            "request.timeout.ms": tuning.SILENCE_MS + self._settings.get("fetch.max.wait.ms", 0),
        }
        if self._tokens:
            common["sasl.oauth.token.provider"] = _TokenProvider(self._tokens)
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
        self, group: str, topics: Sequence[str], instance: str | None = None, apart: bool = False
    ) -> port.Member:
        config = self._consumer_config(tuning.MEMBER, group, instance)
        if apart:
            config["partition_assignment_strategy"] = [RoundRobinPartitionAssignor]
        holder = partial(self._holder, group, instance)
        join = partial(PythonMember, config, topics, holder)
        return NamedMember(join, holder, config["session_timeout_ms"]) if instance else join()

    def producer(self, transactional_id: str | None = None, size: int = 0) -> PythonProducer:
        """A producer can wait for ever on a broker that has failed, where a new one would not."""
        for seconds in (2, 3):
            with suppress(port.Interrupted):
                return self._producer(transactional_id, size, seconds)
        return self._producer(transactional_id, size, ASK_SECONDS)

    def _producer(self, transactional_id: str | None, size: int, seconds: float) -> PythonProducer:
        tuned = {**tuning.PRODUCER, **tuning.transactions(size)}
        tuned["bootstrap.timeout.ms"] = int(seconds * 1000)
        tuned["max.block.ms"] = int(SEND_SECONDS * 1000)
        fixed: dict[str, Any] = {
            "transactional_id": transactional_id,
            "enable_idempotence": True,
            "acks": -1,
        }
        # It would spend all its time on one of the given addresses, though that broker hangs.
        fixed["bootstrap_servers"] = [_address(broker) for broker in self._brokers()]
        fixed["batch_size"] = self._batch_size.bytes
        config = self._config(kafka.KafkaProducer, tuned, **fixed)
        return PythonProducer(config, self._batch_size, seconds)

    def _ask(self, question: Callable[[Any], Any]) -> Any:
        if self._tokens:
            self._tokens.current()  # renews the token in good time, or says why there is none
        with self._admin_lock, translated():
            if self._admin is None:
                with refusal_named():
                    self._admin = kafka.KafkaAdminClient(**self._config(kafka.KafkaAdminClient, {}))
        try:
            return bounded(ASK_SECONDS, question, self._admin)
        except port.Interrupted:
            patches.forget_brokers(self._admin)
            raise

    def _holder(self, group: str, instance: str | None) -> Holder | None:
        found = self._ask(lambda admin: admin.describe_groups([group]))[group]
        if found["error"]:
            patches.forget_brokers(self._admin)
            raise port.Interrupted(f"{found['error']} (asking for group {group})")
        is_stable = found["group_state"] == "Stable"
        named = (member for member in found["members"] if member["group_instance_id"] == instance)
        return next((Holder(member["member_id"], is_stable) for member in named), None)

    def topics(self, names: Collection[str]) -> dict[str, port.Topic]:
        found = {}
        for topic in self._ask(lambda admin: admin.describe_topics(list(names))):
            error = errors.for_code(topic["error_code"])
            if error is errors.NoError:
                found[topic["name"]] = _described(topic)
            elif error is not errors.UnknownTopicOrPartitionError:
                raise failure_of(error(), f" (asking for topic {topic['name']})")
        return found

    def brokers(self) -> list[int]:
        return sorted(broker["broker_id"] for broker in self._brokers())

    def _brokers(self) -> Any:
        return self._ask(lambda admin: admin.describe_cluster())["brokers"]

    def create_topic(
        self, name: str, partitions: int, config: Mapping[str, str], copies: int = -1
    ) -> None:
        asked = {
            name: {"num_partitions": partitions, "replication_factor": copies, "configs": config}
        }
        (topic,) = self._ask(lambda admin: admin.create_topics(asked, raise_errors=False))["topics"]
        error = errors.for_code(topic["error_code"])
        if error not in (errors.NoError, errors.TopicAlreadyExistsError):
            raise failure_of(error(topic["error_message"]))

    def topic_config(self, name: str) -> dict[str, str]:
        asked = [ConfigResource("TOPIC", name)]
        answer = self._ask(lambda admin: admin.describe_configs(asked, config_filter="all"))
        if not (entries := answer["topic"][name]):  # the client drops this call's error code
            if name not in self.topics([name]):
                raise port.Interrupted(f"topic {name} is not known yet")
            raise port.Refused(f"not authorized to describe the configuration of topic {name}")
        return {key: entry["value"] for key, entry in entries.items()}

    def configure_topic(self, name: str, config: Mapping[str, str]) -> None:
        asked = [ConfigResource("TOPIC", name, dict(config))]
        answer = self._ask(lambda admin: admin.alter_configs(asked, raise_on_unknown=False))
        if (outcome := answer["topic"][name]) != "OK":
            raise port.Refused(outcome)

    def offsets(self, partitions: Collection[Partition], at: int) -> dict[Partition, int]:
        if not partitions:
            return {}
        asked = dict.fromkeys(as_listed(partitions), port.END if at == port.STABLE_END else at)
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
            bounded(ASK_SECONDS, self._admin.close)


def _address(broker: dict[str, Any]) -> str:
    host = broker["host"]
    return f"[{host}]:{broker['port']}" if ":" in host else f"{host}:{broker['port']}"


def _described(topic: dict[str, Any]) -> port.Topic:
    identity = str(topic.get("topic_id") or port.NO_ID).replace("-", "")
    first = [each for each in topic["partitions"] if each["partition_index"] == 0]
    replicas = tuple(node for each in first for node in each["replica_nodes"])
    return port.Topic(identity, len(topic["partitions"]), replicas)
