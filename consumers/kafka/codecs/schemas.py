"""Turns a registered schema into the function that reads its payloads."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any, NoReturn

from streamnb.engine import decode_record
from streamnb.errors import BadInput, show

from .avro import AvroReader, Shape
from .logical import avro_conversion

Read = Callable[[bytes], Any]


def reader_for(number: int, kind: str, texts: list[str]) -> Read:
    """`texts` are the schemas that this one refers to, each after its own, and then itself."""
    if kind == "JSON":
        return decode_record
    if kind != "AVRO":
        return refusal(f"schema {number} is {show(kind)}: only Avro and JSON can be read")
    from fastavro import parse_schema

    parsed: dict[str, Any] = {}
    named: dict[str, Shape] = {}
    try:
        for text in texts:
            schema = json.loads(text, object_hook=without_default)
            shape = shape_of(parse_schema(schema, parsed, _write_hint=False), named)
    except Exception as error:  # fastavro meets a malformed schema with errors of any kind
        return refusal(f"schema {number} is not an Avro schema that can be used: {show(error)}")
    return AvroReader(shape, f"Avro schema {number}").read


def without_default(part: dict[str, Any]) -> dict[str, Any]:
    """Reading needs no defaults, and registries hold many that a strict parser refuses."""
    part.pop("default", None)
    return part


def shape_of(schema: Any, named: dict[str, Shape]) -> Shape:
    if isinstance(schema, str):
        return named[schema] if schema in named else Shape(schema, 0, None)
    if isinstance(schema, list):
        shape = Shape("union", 0, None)
        shape.parts.extend(shape_of(branch, named) for branch in schema)
        return shape
    kind = schema["type"]
    shape = Shape(kind, int(schema["size"]) if kind == "fixed" else 0, avro_conversion(schema))
    if kind in ("record", "error", "enum", "fixed"):
        named[schema["name"]] = shape
    if kind == "enum":
        shape.names.extend(schema["symbols"])
    elif kind in ("array", "map"):
        shape.parts.append(shape_of(schema["items" if kind == "array" else "values"], named))
    elif kind in ("record", "error"):
        shape.names.extend(str(field["name"]) for field in schema["fields"])
        shape.parts.extend([shape_of(field["type"], named) for field in schema["fields"]])
    return shape


def refusal(reason: str) -> Read:
    def refuse(_: bytes) -> NoReturn:
        raise BadInput(reason)

    return refuse
