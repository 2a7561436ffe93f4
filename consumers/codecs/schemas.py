"""Turns a registered schema into the function that reads its payloads."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NoReturn

from streamnb.engine import decode_record
from streamnb.errors import BadInput, show

from .avro_schema import avro_reader

Read = Callable[[bytes], Any]


def reader_for(name: str, kind: str, texts: dict[str, str]) -> Read:
    """`texts` are the schemas that this one refers to, by their names there, and last itself."""
    try:
        if kind == "JSON":
            return decode_record
        if kind == "AVRO":
            return avro_reader(list(texts.values()), f"Avro {name}")
        if kind == "PROTOBUF":
            from .protobuf_schema import protobuf_reader  # Google's library is slow to import

            return protobuf_reader(texts, f"Protobuf {name}")
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError) as e:
        problem = f"it lacks {e}" if isinstance(e, KeyError) else str(e)[:300]
        return refusal(f"{kind.title()} {name} cannot be used: {problem}")
    return refusal(f"{name} is {show(kind)}: only Avro, Protobuf and JSON can be read")


def refusal(reason: str) -> Read:
    def refuse(_: bytes) -> NoReturn:
        raise BadInput(reason)

    return refuse
