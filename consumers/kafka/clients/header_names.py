"""Lets kafka-python read past a header whose name is not UTF-8.

Brokers accept such a record, and the client would fail on its partition for ever.
"""

from typing import Any

from kafka.record.default_records import DefaultRecordBatch

_read_strictly = DefaultRecordBatch._read_msg


class _Forgiving(bytearray):
    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        return _Forgiving(found) if isinstance(index, slice) else found

    def decode(self, encoding: str = "utf-8", errors: str = "replace") -> str:
        return super().decode(encoding, errors)


def _read(batch: Any) -> Any:
    try:
        return _read_strictly(batch)
    except UnicodeDecodeError:
        batch._buffer = _Forgiving(batch._buffer)
        return _read_strictly(batch)


def forgive() -> None:
    DefaultRecordBatch._read_msg = _read
