"""The id in a message's key: the same, whichever serializer or connector wrote the key."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import cython
import msgspec

from streamnb.errors import BadInput, show

from ..decoding import SKIP, Headers
from .logical import from_mongodb

if TYPE_CHECKING or not cython.compiled:
    from streamnb.engine.records import decode_record

    from .envelopes import from_column, payload_of

# Debezium adds this to the keys of tables that it routes into one topic.
ROUTED_FROM = "__dbz__physicalTableIdentifier"
# Kafka Connect's StringConverter writes Struct{name=value,name=value}, and escapes nothing.
STRUCT = re.compile(r"Struct\{([^=,]+=.*)\}", re.DOTALL)
NEXT_FIELD = re.compile(r",(?=\w[^=,]*=)")
LITERAL = re.compile(r"true|false|0|-?[1-9][0-9]{0,37}")


def id_in(key: Any) -> Any:
    """A key of one field is that field's value. Several are spelled in the order of their names."""
    key = payload_of(key)
    if key is SKIP:
        return None
    if type(key) is dict:
        key = plain(key)
    if type(key) is dict and len(key) == 1:
        (key,) = key.values()
    if type(key) is str and key.startswith("{"):  # as Debezium writes a MongoDB document's id
        with suppress(BadInput):
            key = plain(decode_record(key))
    if type(key) is not dict and type(key) is not list:
        return key
    try:
        return msgspec.json.encode(key, order="sorted").decode()
    except RecursionError:
        raise BadInput("the key is nested too deeply to be an id") from None


def plain(fields: Any) -> Any:
    if len(fields) > 1:
        fields.pop(ROUTED_FROM, None)
    for name, value in fields.items():
        if type(value) is dict or name.startswith("$"):
            return from_mongodb({part: from_column(item) for part, item in fields.items()}, 0)
    return fields


def id_in_struct(data: bytes) -> Any:
    found = STRUCT.fullmatch(data.decode("utf-8", "backslashreplace"))
    if found is None:
        return data
    fields = dict([field.split("=", 1) for field in NEXT_FIELD.split(found[1])])
    fields.pop(ROUTED_FROM, None)
    if len(fields) > 1:  # their types are lost, and the id of several fields shows them
        for name, text in fields.items():
            fields[name] = decode_record(text) if LITERAL.fullmatch(text) else text
    return id_in(fields)


def integer_key(data: bytes, headers: Headers = ()) -> Any:
    """As Kafka's ShortSerializer, IntegerSerializer and LongSerializer write them."""
    if len(data) not in (2, 4, 8):
        raise BadInput(f"--integer-keys expects 2, 4 or 8 bytes, but the key is {show(data)}")
    return int.from_bytes(data, "big", signed=True)
