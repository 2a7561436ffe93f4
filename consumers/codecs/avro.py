"""Reads Avro's binary encoding within a record's limits.

fastavro is several times slower, and has no limit on a record's values: seven bytes that claim an
endless array of nulls keep it busy until memory runs out.
"""

from __future__ import annotations

import struct
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import cython

from streamnb.errors import BadInput
from streamnb.limits import MAX_DEPTH

from .logical import MAX_VALUES

if TYPE_CHECKING or not cython.compiled:
    from .cursor import Cursor

NOTHING, BOOLEAN, INTEGER, FLOAT, DOUBLE, BYTES, STRING = range(7)
FIXED, ENUM, UNION, RECORD, ARRAY, MAP = range(7, 13)
KINDS = {
    "null": NOTHING,
    "boolean": BOOLEAN,
    "int": INTEGER,
    "long": INTEGER,
    "float": FLOAT,
    "double": DOUBLE,
    "bytes": BYTES,
    "string": STRING,
    "fixed": FIXED,
    "enum": ENUM,
    "union": UNION,
    "record": RECORD,
    "error": RECORD,
    "array": ARRAY,
    "map": MAP,
}

unpack_float = struct.Struct("<f").unpack_from
unpack_double = struct.Struct("<d").unpack_from


class Shape:
    """One type of a schema. `parts` are a record's fields, a union's branches or an item."""

    def __init__(self, kind: str, size: int, convert: Callable[[Any], Any] | None) -> None:
        self.kind = KINDS[kind]
        self.size = size
        self.convert = convert
        self.names: list[str] = []
        self.parts: list[Shape] = []


class AvroReader(Cursor):
    """Reads one message at a time."""

    def __init__(self, shape: Shape, name: str) -> None:
        super().__init__(name)
        self.shape = shape

    def read(self, data: bytes) -> Any:
        self.begin(data)
        try:
            value = self.value(self.shape, 0)
        except UnicodeDecodeError:
            raise self.misfit("a string is not UTF-8") from None
        finally:
            self.data = b""
        if self.at < len(data):
            raise self.misfit(f"{len(data) - self.at:,} bytes are left over")
        return value

    def value(self, shape: Shape, depth: int) -> Any:
        self.count(1)
        while shape.kind == UNION:
            shape = shape.parts[self.index(len(shape.parts))]
        value = self.single(shape) if shape.kind < UNION else self.nested(shape, depth + 1)
        return value if shape.convert is None else shape.convert(value)

    def single(self, shape: Shape) -> Any:
        kind = shape.kind
        if kind == STRING:
            return self.string()
        if kind == INTEGER:
            return self.integer()
        if kind == DOUBLE:
            return unpack_double(self.data, self.skip(8))[0]
        if kind == FLOAT:
            return unpack_float(self.data, self.skip(4))[0]
        if kind == NOTHING:
            return None
        if kind == ENUM:
            return shape.names[self.index(len(shape.names))]
        if kind == BOOLEAN:
            byte = self.data[self.skip(1)]
            if byte > 1:
                raise self.misfit("a boolean is neither 0 nor 1")
            return byte == 1
        start = self.skip(shape.size if kind == FIXED else self.integer())
        return self.data[start : self.at]

    def nested(self, shape: Shape, depth: int) -> Any:
        if depth > MAX_DEPTH + 1:  # one more, for an envelope
            raise BadInput(f"the record is nested past the limit of {MAX_DEPTH} levels")
        fields, items = {}, []
        if shape.kind == RECORD:
            for index in range(len(shape.parts)):
                fields[shape.names[index]] = self.value(shape.parts[index], depth)
            return fields
        while (count := self.block()) > 0:
            for _ in range(count):
                if shape.kind == MAP:
                    name = self.string()
                    fields[name] = self.value(shape.parts[0], depth)
                else:
                    items.append(self.value(shape.parts[0], depth))
        return fields if shape.kind == MAP else items

    def block(self) -> int:
        """How many items follow. A negative count is followed by their size in bytes."""
        count = self.integer()
        if not -MAX_VALUES <= count <= MAX_VALUES:
            raise self.misfit(f"{count:,} items are past the limit of {MAX_VALUES:,}")
        if count < 0:
            self.integer()
            return -count
        return count

    def string(self) -> str:
        start = self.skip(self.integer())
        return self.data[start : self.at].decode("utf-8")
