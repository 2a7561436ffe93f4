"""A producer on confluent-kafka."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import confluent_kafka as ck
from confluent_kafka import KafkaError, KafkaException, TopicPartition

from ... import port
from ...port import Committed, Headers, Partition
from ..batches import BatchSize, FailedSend
from ..named_member import left_to_the_member
from ..tuning import SEND_SECONDS, SILENCE_MS
from ..waiting import within
from .translation import failure_of, translated


class ConfluentProducer:
    def __init__(self, config: dict[str, Any], batch_size: BatchSize) -> None:
        failures: list[FailedSend] = []

        def failed(error: KafkaError, message: Any) -> None:
            failures.append(FailedSend(failure_of(error), message.topic(), len(message)))

        self._failures, self._batch_size = failures, batch_size
        with translated():
            reports = {"on_delivery": failed, "delivery.report.only.error": True}
            self._producer = ck.Producer(config | reports)
            if "transactional.id" in config:
                self._producer.init_transactions(SEND_SECONDS)

    def begin(self) -> None:
        with translated():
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
            with translated():
                self._producer.poll(0)  # an earlier failed send may be the cause
            own = FailedSend(failure_of(exception.args[0]), topic, len(value or b""))
            raise self._batch_size.verdict(self._failures or [own]) from exception

    def send_many(
        self,
        topic: str,
        keys: list[bytes | None],
        values: list[bytes],
        headers: Sequence[Headers] | None = None,
    ) -> None:
        if headers:
            for key, value, own in zip(keys, values, headers, strict=True):
                self.send(topic, key, value, own)
            return
        produce = self._producer.produce
        for key, value in zip(keys, values, strict=True):
            try:
                produce(topic, value, key)
            except (BufferError, KafkaException):
                self.send(topic, key, value)

    def flush(self) -> None:
        with translated():
            unsent = self._producer.flush(SEND_SECONDS)
        if self._failures:
            raise self._batch_size.verdict(self._failures)
        if unsent:
            raise port.Interrupted(f"{unsent} messages were not acknowledged in time")

    def send_offsets(self, offsets: Mapping[Partition, Committed], membership: object) -> None:
        listed = [TopicPartition(*p, offset, note) for p, (offset, note) in offsets.items()]
        with left_to_the_member(), translated():
            # librdkafka ignores its timeout while it waits for the group's coordinator, and goes on
            # waiting for one that has failed. A new producer finds the next.
            send = self._producer.send_offsets_to_transaction
            within(SILENCE_MS / 1000, send, listed, membership, SEND_SECONDS)

    def commit(self) -> None:
        with translated():
            self._producer.commit_transaction(SEND_SECONDS)

    def close(self) -> None:
        with suppress(port.KafkaFailure), translated():  # a fenced one raises its error again
            self._producer.purge(blocking=False)
            self._producer.poll(0)
        del self._producer
