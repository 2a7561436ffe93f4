"""Turns an Avro schema into the shapes that its reader follows.

It asks no more of a schema than reading needs. Registries hold whatever Java's parser accepted,
and stricter parsers refuse much of that: odd defaults, names and logical types.
"""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import partial
from typing import Any
from uuid import UUID

from .avro import AvroReader, Shape
from .logical import DATES, DECIMAL, SCALED_DECIMAL, day, decimal

PRIMITIVES = ("null", "boolean", "int", "long", "float", "double", "bytes", "string")
RECORDS = ("record", "error")
NAMED = (*RECORDS, "enum", "fixed")
# What Avro's big-decimal holds inside its bytes.
BIG_DECIMAL = """{"type": "record", "name": "BigDecimal", "fields": [
    {"name": "unscaled", "type": "bytes"}, {"name": "scale", "type": "int"}]}"""

Convert = Callable[[Any], Any]


def avro_reader(texts: list[str], name: str) -> Callable[[bytes], Any]:
    """`texts` are the schemas that the last of them refers to, and then itself."""
    types = Types()
    schemas = [json.loads(text) for text in texts]
    for schema in schemas:
        types.declare(schema, "")
    root = schemas[-1]
    if root == "bytes" or (type(root) is dict and root["type"] == "bytes"):
        # Confluent's serializers write these as they are, with no length before them.
        return (type(root) is dict and conversion(root)) or bytes
    return AvroReader(types.shape(root, ""), name).read


class Types:
    """Every name is declared before any is looked up, since a use may come before its type."""

    def __init__(self) -> None:
        self.declared: dict[str, dict[str, Any]] = {}
        self.shapes: dict[str, Shape] = {}

    def declare(self, schema: Any, namespace: str) -> None:
        if type(schema) is dict and schema["type"] in NAMED:
            name = full_name(schema, namespace)
            self.declared.setdefault(name, schema)
            namespace = name.rpartition(".")[0]
        for part in parts_of(schema):
            self.declare(part, namespace)

    def shape(self, schema: Any, namespace: str) -> Shape:
        if type(schema) is list:
            return self.filled(Shape("union", 0, None), schema, namespace)
        if type(schema) is str:
            schema = {"type": schema}
        kind = schema["type"]
        if kind in NAMED:
            return self.named(full_name(schema, namespace))
        if kind in (*PRIMITIVES, "array", "map"):
            return self.filled(Shape(kind, 0, conversion(schema)), schema, namespace)
        nearby = f"{namespace}.{kind}"
        return self.named(nearby if "." not in kind and nearby in self.declared else kind)

    def named(self, name: str) -> Shape:
        name = name.removeprefix(".")
        if name not in self.declared:
            raise ValueError(f"the type {name} is not defined")
        if name not in self.shapes:
            schema: Any = self.declared[name] | {"name": name}
            kind = schema["type"]
            size = int(schema["size"]) if kind == "fixed" else 0
            shape = self.shapes[name] = Shape(kind, size, conversion(schema))
            if kind == "enum":
                shape.names.extend(map(str, schema["symbols"]))
            elif kind in RECORDS:
                shape.names.extend([str(field["name"]) for field in schema["fields"]])
            self.filled(shape, schema, name.rpartition(".")[0])
        return self.shapes[name]

    def filled(self, shape: Shape, schema: Any, namespace: str) -> Shape:
        shape.parts.extend([self.shape(part, namespace) for part in parts_of(schema)])
        return shape


def full_name(schema: Any, enclosing: str) -> str:
    name, namespace = schema["name"], schema.get("namespace")
    if "." not in name:
        name = f"{enclosing if namespace is None else namespace}.{name}"
    return str(name.removeprefix("."))


def parts_of(schema: Any) -> list[Any]:
    if type(schema) is not dict:
        return schema if type(schema) is list else []
    kind = schema["type"]
    if kind in RECORDS:
        return [field["type"] for field in schema["fields"]]
    return [schema["items"]] if kind == "array" else [schema["values"]] if kind == "map" else []


def conversion(schema: dict[str, Any]) -> Convert | None:
    kind, logical = schema["type"], schema.get("logicalType")
    if kind in ("bytes", "fixed") and (scale := scale_of(schema)) is not None:
        return partial(decimal, scale=scale)
    if kind == "bytes" and logical == "big-decimal":
        read = avro_reader([BIG_DECIMAL], "Avro's big-decimal")
        return lambda raw: decimal(**read(raw))
    if kind == "fixed" and logical == "uuid" and schema["size"] == 16:
        return lambda raw: str(UUID(bytes=raw))
    if kind == "int" and (logical == "date" or schema.get("connect.name") in DATES):
        return day
    if kind == "record" and schema["name"] == SCALED_DECIMAL:
        types = {field["name"]: field["type"] for field in schema["fields"]}
        if types == {"scale": "int", "value": "bytes"}:
            return lambda parts: decimal(parts["value"], parts["scale"])
    if kind == "array" and is_map_entry(schema["items"]):
        return lambda entries: {str(entry["key"]): entry["value"] for entry in entries}
    return None


def scale_of(schema: dict[str, Any]) -> int | None:
    """A decimal's scale. Avro's specification has an invalid decimal read as its bytes.

    Databases have scales that Avro has not, and Connect's own mark says what those mean.
    """
    scale, precision = schema.get("scale", 0), schema.get("precision")
    if schema.get("connect.name") == DECIMAL:
        return int(schema.get("connect.parameters", {}).get("scale", scale))
    is_whole = type(scale) is int and type(precision) is int
    is_valid = is_whole and precision > 0 and 0 <= scale <= precision  # type: ignore[operator]
    return scale if is_valid and schema.get("logicalType") == "decimal" else None


def is_map_entry(schema: Any) -> bool:
    """Connect writes a map whose keys are not text as an array of these."""
    return (
        type(schema) is dict
        and "MapEntry" in (schema.get("name"), schema.get("connect.internal.type"))
        and schema["type"] == "record"
        and [field["name"] for field in schema["fields"]] == ["key", "value"]
    )
