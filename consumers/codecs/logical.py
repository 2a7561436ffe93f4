"""Values that serializers, Kafka Connect and MongoDB write in codes, as plain JSON would have them.

Left alone, an amount would be learned as a word, and a date read as seconds. Timestamps stay
numbers, since the engine tells their unit by their size.
"""

from __future__ import annotations

import math
from base64 import b64decode
from collections.abc import Callable
from datetime import date, timedelta
from functools import cache
from typing import Any
from uuid import UUID

from streamnb.errors import BadInput, show
from streamnb.limits import MAX_DEPTH, MAX_FIELDS

DECIMAL = "org.apache.kafka.connect.data.Decimal"
SCALED_DECIMAL = "io.debezium.data.VariableScaleDecimal"
DATES = ("org.apache.kafka.connect.data.Date", "io.debezium.time.Date")
CODED = frozenset([DECIMAL, SCALED_DECIMAL, *DATES])
# Above the limit on fields, since a list of words is one field, and an envelope holds two rows.
MAX_VALUES = 4 * MAX_FIELDS
MAX_DIGITS = 300  # about the most that a float holds
MAX_SCALE = 2048  # Debezium gives PostgreSQL's numeric(5, -2) a scale of 2046
DIGITS_A_BIT = math.log10(2)
EPOCH = date(1970, 1, 1)
MONGODB: dict[str, Callable[[Any], Any]] = {
    "$oid": str,
    "$uuid": str,
    "$binary": lambda parts: binary(parts["base64"], parts["subType"]),
    "$date": lambda moment: moment,
    "$numberInt": int,
    "$numberLong": int,
    "$numberDouble": float,
    "$numberDecimal": float,
}


def decimal(unscaled: bytes, scale: int) -> int | float:
    if -MAX_DIGITS < scale <= MAX_SCALE:
        number, power = int.from_bytes(unscaled, "big", signed=True), power_of_ten(abs(scale))
        if number.bit_length() * DIGITS_A_BIT - scale < MAX_DIGITS:
            return number / power if scale > 0 else number * power
    raise BadInput(f"a decimal has {len(unscaled):,} bytes and scale {show(scale)}: too long")


@cache
def power_of_ten(exponent: int) -> int:
    return int(10**exponent)


def day(days: int) -> str | None:
    """None for the infinite dates that databases have."""
    try:
        return (EPOCH + timedelta(days)).isoformat()
    except OverflowError:
        return None


def binary(text: str, subtype: str) -> bytes | str:
    """MongoDB's, of which subtype 4 is a UUID."""
    raw = b64decode(text, validate=True)
    return str(UUID(bytes=raw)) if int(subtype, 16) == 4 else raw


def scaled_decimal(parts: dict[str, Any]) -> int | float:
    """Debezium's VariableScaleDecimal, whose bytes JSON has in base64."""
    raw = parts["value"]
    return decimal(b64decode(raw, validate=True) if type(raw) is str else raw, int(parts["scale"]))


def from_connect(value: Any, schema: dict[str, Any]) -> Any:
    name = schema["name"]
    if name == DECIMAL and type(value) is str:
        return decimal(b64decode(value, validate=True), int(schema["parameters"]["scale"]))
    if name == SCALED_DECIMAL:
        return scaled_decimal(value)
    return day(value) if name in DATES and type(value) is int else value


def from_mongodb(value: Any, depth: int) -> Any:
    """Extended JSON, in which Debezium writes a document."""
    if depth > MAX_DEPTH:
        raise BadInput(f"the record is nested past the limit of {MAX_DEPTH} levels")
    if type(value) is list:
        return [from_mongodb(item, depth + 1) for item in value]
    if type(value) is not dict:
        return value
    fields = {name: from_mongodb(item, depth + 1) for name, item in value.items()}
    if fields.keys() == {"$binary", "$type"}:  # the older spelling
        fields = {"$binary": {"base64": fields["$binary"], "subType": fields["$type"]}}
    if len(fields) != 1 or (name := next(iter(fields))) not in MONGODB:
        return fields
    try:
        return MONGODB[name](fields[name])
    except (ValueError, TypeError, KeyError, OverflowError):
        raise BadInput(f"{show(fields)} is not MongoDB's extended JSON") from None
