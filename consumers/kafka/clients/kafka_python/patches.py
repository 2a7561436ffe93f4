"""Every use of kafka-python's private parts, each for a fault that has no public way around.

pyproject.toml bounds the client's version for this file's sake.
"""

import gzip
import io
import struct
import time
from collections.abc import Callable, Iterator
from typing import Any

import kafka
import lz4.frame  # type: ignore[import-untyped]
import snappy  # type: ignore[import-untyped]
import zstandard
from kafka.net.connection import KafkaConnection
from kafka.net.transport import KafkaSSLTransport, KafkaTCPTransport
from kafka.record.default_records import DefaultRecord, DefaultRecordBatch

PIECE_BYTES = 1 << 20
XERIAL = b"\x82SNAPPY\0"  # Java's framing: a header of 16 bytes, then blocks with their lengths

# Each is told why a connection ended. On first contact the client only logs that, and times out.
watchers: list[Callable[[BaseException], None]] = []
# The most that a compressed batch may hold. The client's batches know nothing of their consumer.
open_bytes = 0


class Unopened(bytes):
    """The value of the one record that a batch yields if it holds more than `open_bytes`."""

    offsets: range


def coordinator(consumer: kafka.KafkaConsumer) -> Any:
    return consumer._coordinator


def forget_brokers(admin: kafka.KafkaAdminClient) -> None:
    """It would ask the first coordinator and controller that it found, for ever."""
    admin._manager.cluster._coordinators.clear()
    admin._controller_id = None


class Producer(kafka.KafkaProducer):  # type: ignore[misc]
    _is_closing = False

    def __init__(self, **config: Any) -> None:
        super().__init__(**config)
        # Splitting a refused batch breaks `flush`, and reuses the numbers of batches in flight.
        self._sender._can_split = lambda batch, error: False

    def flush(self, timeout: float | None = None) -> None:
        if not self._is_closing:
            super().flush(timeout)

    def close(self, *args: Any, **options: Any) -> None:
        """The client flushes first, and if that times out it stays open and goes on sending."""
        self._is_closing = True
        super().close(*args, **options)


def _wraps(owner: type, name: str) -> Callable[[Callable[..., Any]], None]:
    """The function replaces a method, which it is passed first."""
    original = getattr(owner, name)
    return lambda new: setattr(owner, name, lambda *args: new(original, *args))


@_wraps(KafkaConnection, "connection_lost")
def _tell_watchers(original: Any, connection: Any, error: BaseException | None) -> None:
    if error:
        for watcher in list(watchers):
            watcher(error)
    original(connection, error)


@_wraps(KafkaTCPTransport, "_sock_recv")
def _keep_last_answer(original: Any, transport: Any) -> Any:
    return _data_first(*original(transport))


@_wraps(KafkaSSLTransport, "_sock_recv")
def _keep_last_secured_answer(original: Any, transport: Any) -> Any:
    return _data_first(*original(transport))


def _data_first(data: bytes, error: Exception | None) -> tuple[bytes, Exception | None]:
    """The client drops an answer that comes with the connection's end, as a refusal does."""
    return data, None if data else error


@_wraps(KafkaConnection, "_request_timed_out")
def _wait_for_a_slow_answer(original: Any, connection: Any, *request: Any) -> None:
    """The timeout is short, for a broker that has hung. A large fetch may take longer."""
    if connection.transport and time.monotonic() - connection.transport.last_read < 1:
        connection.net.call_later(1, lambda: connection._request_timed_out(*request))
    else:
        original(connection, *request)


class _Forgiving(bytearray):
    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        return _Forgiving(found) if isinstance(index, slice) else found

    def decode(self, encoding: str = "utf-8", errors: str = "replace") -> str:
        return super().decode(encoding, errors)


@_wraps(DefaultRecordBatch, "__iter__")
def _records(original: Any, batch: Any) -> Iterator[Any]:
    if batch.compression_type != batch.CODEC_NONE and not batch._decompressed:
        opened = _opened(batch.compression_type, bytes(batch._buffer[batch._pos :]))
        if opened is None:
            value = Unopened()
            value.offsets = range(batch.base_offset, batch.next_offset)
            yield DefaultRecord(0, batch.last_offset, -1, 0, None, value, [])
            return
        batch._buffer, batch._pos, batch._decompressed = opened, 0, True
    original(batch)
    while True:
        try:
            yield next(batch)
        except StopIteration:
            return
        except kafka.errors.CorruptRecordError as error:
            # Brokers accept a header whose name is not UTF-8, and the client fails on it for ever.
            if not isinstance(error.__context__, UnicodeDecodeError):
                raise
            batch._buffer = _Forgiving(batch._buffer)


def _opened(codec: int, data: bytes) -> bytearray | None:
    """The client itself would open a batch of any size."""
    opened = bytearray()
    for piece in _pieces(codec, data):
        if len(opened) + len(piece) > open_bytes:
            return None
        opened += piece
    return opened


def _pieces(codec: int, data: bytes) -> Iterator[bytes]:
    file = io.BytesIO(data)
    if codec != DefaultRecordBatch.CODEC_SNAPPY:
        openers: dict[int, Any] = {
            DefaultRecordBatch.CODEC_GZIP: gzip.open,
            DefaultRecordBatch.CODEC_LZ4: lz4.frame.open,
            DefaultRecordBatch.CODEC_ZSTD: zstandard.open,
        }
        with openers[codec](file) as stream:
            while piece := stream.read(PIECE_BYTES):
                yield piece
    elif file.read(16).startswith(XERIAL):
        while length := file.read(4):
            yield snappy.decompress(file.read(*struct.unpack(">i", length)))
    else:
        yield snappy.decompress(data)  # which is at most 22 times as long
