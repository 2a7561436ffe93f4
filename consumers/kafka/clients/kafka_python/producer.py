"""A producer on kafka-python."""

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from kafka import OffsetAndMetadata, TopicPartition, errors

from ... import port
from ...port import Committed, Headers, Partition
from ..batches import BatchSize, FailedSend
from ..named_member import left_to_the_member
from ..tuning import SEND_SECONDS, SILENCE_MS
from . import patches
from .translation import bounded, failure_of, translated


class PythonProducer:
    def __init__(self, config: dict[str, Any], batch_size: BatchSize, seconds: float) -> None:
        self._batch_size = batch_size
        self._sends: list[tuple[str, bytes | None, Any]] = []
        with translated():
            self._producer = patches.Producer(**config)
            if config["transactional_id"]:
                try:
                    bounded(seconds, self._producer.init_transactions)
                except port.KafkaFailure:
                    self.close()
                    raise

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
        try:
            sent = self._producer.send(topic, value, key, list(headers), partition, timestamp)
        except errors.KafkaError as error:
            self._check_sends()  # an earlier failed send may be the cause
            own = FailedSend(failure_of(error), topic, len(value or b""))
            raise self._batch_size.verdict([own]) from error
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
        deadline = time.monotonic() + SEND_SECONDS
        # The client's timeout is for each batch. Its `flush` can succeed over a batch that expired,
        # and return just before the last futures are told.
        while not all(sent.is_done for *_, sent in self._sends):
            if time.monotonic() > deadline:
                self._check_sends()
                raise port.Interrupted("messages were not acknowledged in time")
            with suppress(errors.KafkaError):
                self._producer.flush(0.5)
            time.sleep(0)  # lets the client's thread tell them
        self._check_sends()
        self._sends.clear()

    def _check_sends(self) -> None:
        failures = [
            FailedSend(failure_of(sent.exception), topic, len(value or b""))
            for topic, value, sent in self._sends
            if sent.exception
        ]
        if failures:
            raise self._batch_size.verdict(failures)

    def send_offsets(self, offsets: Mapping[Partition, Committed], membership: object) -> None:
        # confluent-kafka ends each note with a NUL, and reads past the end of one that has none.
        listed = {
            TopicPartition(*p): OffsetAndMetadata(offset, f"{note}\0")
            for p, (offset, note) in offsets.items()
        }
        with left_to_the_member():
            send = self._producer.send_offsets_to_transaction
            bounded(SILENCE_MS / 1000, send, listed, membership)

    def commit(self) -> None:
        bounded(SEND_SECONDS, self._producer.commit_transaction)

    def close(self) -> None:
        with suppress(errors.KafkaError):
            self._producer.close(0)
