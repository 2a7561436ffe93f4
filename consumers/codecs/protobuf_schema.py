"""Loads a registry's Protobuf descriptors, with the imports that a registry takes as known."""

from __future__ import annotations

import re
from base64 import b64decode
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import Any

from google.protobuf import text_format
from google.protobuf.descriptor_pb2 import FileDescriptorProto
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message import DecodeError

from .protobuf import ProtobufReader

GOOGLE = re.compile(r"(google/(?:protobuf|type)/[a-z_]+)\.proto")
CONFLUENT = {
    "confluent/meta.proto": "",  # only options, which reading does not need
    "confluent/type/decimal.proto": """syntax: "proto3" package: "confluent.type"
        message_type { name: "Decimal"
            field { name: "value" number: 1 type: TYPE_BYTES label: LABEL_OPTIONAL }
            field { name: "scale" number: 3 type: TYPE_INT32 label: LABEL_OPTIONAL } }""",
    "confluent/types/decimal.proto": """
        dependency: "confluent/type/decimal.proto" public_dependency: 0""",
    "confluent/type/variant.proto": """syntax: "proto3" package: "confluent.type"
        message_type { name: "Variant" }""",
}


def protobuf_reader(texts: dict[str, str], name: str) -> Callable[[bytes], Any]:
    """A pool for each schema, since two versions of a file define the same names."""
    pool, loaded = DescriptorPool(), {}

    def load(path: str) -> Any:
        if path not in loaded:
            file = described(texts[path]) if path in texts else well_known(path)
            file.name = path or "registered schema"
            for imported in file.dependency:
                load(imported)
            loaded[path] = pool.AddSerializedFile(file.SerializeToString())
        return loaded[path]

    return ProtobufReader(load(list(texts)[-1]), name).read


def described(text: str) -> Any:
    try:
        return FileDescriptorProto.FromString(b64decode(text, validate=True))
    except (ValueError, DecodeError):
        raise ValueError(
            "the Schema Registry did not give its descriptor: use one that takes format=serialized"
        ) from None


def well_known(path: str) -> Any:
    if path in CONFLUENT:
        return text_format.Parse(CONFLUENT[path], FileDescriptorProto())
    if found := GOOGLE.fullmatch(path):
        with suppress(ModuleNotFoundError):
            module = import_module(f"{found[1].replace('/', '.')}_pb2")
            return FileDescriptorProto.FromString(module.DESCRIPTOR.serialized_pb)
    raise ValueError(f"it imports {path}, which is not among its references")
