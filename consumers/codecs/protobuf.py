"""Reads a Protobuf message with Google's library, and gives its fields as plain JSON would.

The library's own `MessageToDict` is several times slower, spells 64-bit integers as text, and has
no limit on a record's values.
"""

from __future__ import annotations

from collections.abc import Callable
from datetime import date
from typing import TYPE_CHECKING, Any

import cython
from google.protobuf.message import DecodeError
from google.protobuf.message_factory import GetMessageClass

from streamnb.errors import BadInput, show
from streamnb.limits import MAX_DEPTH

from .logical import decimal

if TYPE_CHECKING or not cython.compiled:
    from .cursor import Cursor

VARINT, FIXED_64, SIZED, GROUP, END_OF_GROUP = range(5)  # the wire's types
MAX_FIELD_NUMBER = 2**29 - 1
HARMLESS_BYTES = 4096  # too few to need a census
# Protobuf's style guide gives these endings to an enum's zero, which stands for no value.
UNSET = ("UNSPECIFIED", "UNKNOWN")
WRAPPED = ("Double", "Float", "Int64", "UInt64", "Int32", "UInt32", "Bool", "String", "Bytes")


def seconds(parts: dict[str, Any]) -> Any:
    return parts["seconds"] + parts["nanos"] / 1e9 if parts["nanos"] else parts["seconds"]


def whole_date(parts: dict[str, Any]) -> Any:
    try:
        return date(**parts).isoformat()
    except ValueError:  # a month of a year, or a birthday, has a zero for what it lacks
        return parts


def one_of(parts: dict[str, Any]) -> Any:
    del parts["null_value"]
    return next((value for value in parts.values() if value is not None), None)


WELL_KNOWN: dict[str, Callable[[dict[str, Any]], Any]] = {
    **{f"google.protobuf.{kind}Value": lambda parts: parts["value"] for kind in WRAPPED},
    "google.protobuf.Timestamp": seconds,
    "google.protobuf.Duration": seconds,
    "google.protobuf.Struct": lambda parts: parts["fields"] or {},
    "google.protobuf.ListValue": lambda parts: parts["values"] or [],
    "google.protobuf.Value": one_of,
    "google.type.Date": whole_date,
    "google.type.Decimal": lambda parts: float(parts["value"] or 0),
    "confluent.type.Decimal": lambda parts: decimal(parts["value"], parts["scale"]),
}


class Field:
    """Of a map, `message` and `symbols` describe the values."""

    def __init__(self, field: Any) -> None:
        self.name = field.name
        self.is_map = field.message_type is not None and field.message_type.GetOptions().map_entry
        self.is_repeated = field.is_repeated
        item = field.message_type.fields_by_name["value"] if self.is_map else field
        self.is_message = item.message_type is not None
        self.symbols = None if item.enum_type is None else symbols_of(item.enum_type)


def symbols_of(enum: Any) -> dict[int, str | None]:
    symbols = {value.number: value.name for value in reversed(enum.values)}
    if symbols.get(0, "").upper().endswith(UNSET):
        symbols[0] = None
    return symbols


class Layout:
    """One type of message. `blank` is what it holds when nothing is written."""

    def __init__(self, descriptor: Any) -> None:
        self.parse = GetMessageClass(descriptor).FromString
        self.convert = WELL_KNOWN.get(descriptor.full_name)
        self.is_any = descriptor.full_name == "google.protobuf.Any"
        self.fields = {field: Field(field) for field in descriptor.fields}
        self.blank: dict[str, Any] = dict.fromkeys(field.name for field in descriptor.fields)
        for field in descriptor.fields:
            if not field.has_presence and not field.is_repeated:  # proto3 writes no zero
                symbols, zero = self.fields[field].symbols, field.default_value
                self.blank[field.name] = zero if symbols is None else symbols[zero]


class Census(Cursor):
    """Counts the fields of all messages in some bytes, before the library makes room for them.

    An empty message is two bytes, and takes the memory of all its type's fields.
    """

    def check(self, descriptor: Any, data: bytes) -> None:
        self.begin(data)
        self.message(descriptor, len(data), 1)

    def message(self, descriptor: Any, end: int, depth: int) -> None:
        check_depth(depth)
        fields = {} if descriptor is None else descriptor.fields_by_number
        self.count(len(fields))
        while self.at < end:
            tag = self.varint()
            wire_type, field = tag & 7, fields.get(tag >> 3 & MAX_FIELD_NUMBER)
            inner = None if field is None else field.message_type
            if wire_type == SIZED:
                start = self.skip(self.varint())
                if inner is not None:
                    self.at, stop = start, self.at
                    self.message(inner, stop, depth + 1)
            elif wire_type == GROUP:
                self.message(inner, end, depth + 1)
            elif wire_type == END_OF_GROUP:
                return
            elif wire_type == VARINT:
                self.varint()
            else:
                self.skip(8 if wire_type == FIXED_64 else 4)


def check_depth(depth: int) -> None:
    if depth > 3 * MAX_DEPTH:  # a level of a Struct is three messages
        raise BadInput(f"the record is nested past the limit of {MAX_DEPTH} levels")


class ProtobufReader(Cursor):
    """Reads one message at a time, of any type in one file."""

    def __init__(self, file: Any, name: str) -> None:
        super().__init__(name)
        self.pool = file.pool
        self.layouts: dict[Any, Layout] = {}
        self.types = list(file.message_types_by_name.values())

    def read(self, data: bytes) -> Any:
        self.begin(data)
        try:
            descriptor = self.message_type()
            return self.parsed(descriptor, data[self.at :], 1)
        except BadInput:
            raise
        except (DecodeError, ValueError, KeyError, TypeError) as error:
            raise BadInput(f"the record does not fit {self.name}: {show(str(error))}") from None
        finally:
            self.data = b""

    def message_type(self) -> Any:
        """Confluent first writes the type's place in its file: a count, and so many indexes."""
        levels = self.index(MAX_DEPTH)
        if not self.types:
            raise BadInput(f"{self.name} defines no message")
        descriptor = self.types[self.index(len(self.types)) if levels else 0]
        for _ in range(1, levels):
            descriptor = descriptor.nested_types[self.index(len(descriptor.nested_types))]
        return descriptor

    def parsed(self, descriptor: Any, data: bytes, depth: int) -> Any:
        if len(data) > HARMLESS_BYTES:
            Census(self.name).check(descriptor, data)
        return self.message(self.layout(descriptor).parse(data), depth)

    def layout(self, descriptor: Any) -> Layout:
        layout = self.layouts.get(descriptor)
        if layout is None:
            layout = self.layouts[descriptor] = Layout(descriptor)
        return layout

    def message(self, message: Any, depth: int) -> Any:
        check_depth(depth)
        layout = self.layout(message.DESCRIPTOR)
        self.count(len(layout.blank))
        record = layout.blank.copy()
        for descriptor, value in message.ListFields():
            field = layout.fields.get(descriptor)
            if field is not None:  # an extension is not among them
                record[field.name] = self.field(field, value, depth)
        if layout.is_any:
            return self.unpacked(record["type_url"].rpartition("/")[2], record["value"], depth)
        return record if layout.convert is None else layout.convert(record)

    def field(self, field: Field, value: Any, depth: int) -> Any:
        if not field.is_repeated:
            return self.item(field, value, depth)
        self.count(len(value))
        if field.is_map:  # sorted, since the library's order differs from one process to the next
            return {str(key): self.item(field, value[key], depth) for key in sorted(value)}
        return [self.item(field, item, depth) for item in value]

    def item(self, field: Field, value: Any, depth: int) -> Any:
        if field.is_message:
            return self.message(value, depth + 1)
        return value if field.symbols is None else field.symbols.get(value, str(value))

    def unpacked(self, name: str, data: bytes, depth: int) -> Any:
        """An `Any`'s message, or only the name of its type if the schema does not import that."""
        try:
            descriptor = self.pool.FindMessageTypeByName(name)
        except KeyError:
            return {"@type": name}
        return self.parsed(descriptor, data, depth + 1)
