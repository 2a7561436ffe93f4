"""Tells a message's form by its first byte and its headers. Plain JSON pays for no other."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import cython

from streamnb.engine.settings import Settings
from streamnb.errors import BadInput, show
from streamnb.limits import MAX_RECORD_BYTES

from ..decoding import SKIP, Headers
from ..label_source import LabelSource
from .registry import Registry, SchemaId, named

if TYPE_CHECKING or not cython.compiled:
    from streamnb.engine.records import decode_record

    from .envelopes import unwrapped
    from .keys import id_in, id_in_struct

# Schema Registry's frame is a 0 and a schema's id in 4 bytes, or a 1 and its GUID in 16.
ID_FRAME_BYTES, GUID_FRAME_BYTES = 5, 17


class Frames:
    """Opens Schema Registry's frames in one `part` of a topic's messages: "key" or "value"."""

    def __init__(self, registry: Registry | None, topic: str, part: str) -> None:
        self.registry = registry
        self.subject = f"{topic}-{part}" if topic else ""
        self.header = f"__{part}_schema_id"
        apicurio = [f"apicurio.{part}.globalId", f"apicurio.{part}.contentId"]
        self.schema_headers = frozenset([self.header, *apicurio])

    def may_be_in(self, headers: Headers) -> bool:
        if not headers:
            return False
        for name, _ in headers:  # noqa: SIM110 (compiled, a loop is quicker)
            if name in self.schema_headers:
                return True
        return False

    def framed(self, data: bytes, headers: Headers) -> bytes | None:
        """The data with its frame before it, or None if it has none. The last header wins."""
        frame = None
        for name, value in headers:
            if name == self.header:
                frame = value
            elif name in self.schema_headers and data[:1] not in (b"{", b'"'):
                raise BadInput(
                    f"the header {name} names a schema in Apicurio's way, which is not read: "
                    "have its serializer write Confluent's frame"
                )
        if not frame:
            return data if len(data) > 0 and data[0] == 0 else None
        if frame[0] > 1 or len(frame) < (GUID_FRAME_BYTES if frame[0] else ID_FRAME_BYTES):
            raise BadInput(f"the header {self.header} holds {show(frame)}, which names no schema")
        return frame + data

    def read(self, data: bytes) -> Any:
        start = GUID_FRAME_BYTES if data[0] else ID_FRAME_BYTES
        if len(data) < start:
            raise BadInput("the record is not JSON, and too short to be in Schema Registry's frame")
        id: SchemaId = data[1:start] if data[0] else int.from_bytes(data[1:start], signed=True)
        payload = data[start:]
        check_size(data)
        # A JSON object needs no registry. A string does if there is one, since Avro can look so.
        if payload.startswith(b"{") or (self.registry is None and payload.startswith(b'"')):
            try:
                return decode_record(payload)
            except BadInput:
                if self.registry is None and payload.startswith(b'{"'):
                    raise
        if self.registry is None:
            raise BadInput(
                f"the record is not JSON, and seems to be written with {named(id)} of a "
                "Schema Registry: give its address with --schema-registry"
            )
        return self.registry.reader(id, self.subject)(payload)


class MessageReader:
    def __init__(
        self,
        settings: Callable[[], Settings],
        registry: Registry | None,
        topic: str,
        labels: LabelSource | None,
        text_field: str | None,
    ) -> None:
        self.settings = settings
        self.values = Frames(registry, topic, "value")
        self.keys = Frames(registry, topic, "key")
        self.labels = labels
        self.text_field = text_field

    def value(self, data: bytes, headers: Headers = ()) -> Any:
        if len(data) > 0 and data[0] == ord("{") and not self.values.may_be_in(headers):
            record = decode_record(data)
        else:
            record = self.any_form(data, headers)
            if record is None:  # how Connect's JSON writes a deleted row when it has no schemas
                return SKIP
        return unwrapped(record, self.settings, self.labels)

    def any_form(self, data: bytes, headers: Headers) -> Any:
        framed = self.values.framed(data, headers)
        if framed is not None:
            return self.values.read(framed)
        try:
            return decode_record(data)
        except BadInput as error:
            if not is_plain_text(data):
                raise
            if self.labels is None:
                raise BadInput(f"{error}. If it is text, give --plain-text FIELD") from None
            if not self.settings().id_from_key:
                raise
        return data.decode("utf-8-sig").strip()  # where the key is the id, a word is a label

    def text(self, data: bytes, headers: Headers = ()) -> Any:
        framed = self.values.framed(data, headers)
        text = data if framed is None else self.values.read(framed)
        if type(text) is bytes:
            check_size(text)
            try:
                text = text.decode("utf-8-sig")
            except UnicodeDecodeError as error:
                raise BadInput(f"the text is not valid UTF-8, at byte {error.start}") from None
        if type(text) is not str:
            raise BadInput(f"--plain-text expects text, but the record is {show(text)}")
        return {self.text_field: text}

    def key(self, data: bytes, headers: Headers = ()) -> Any:
        """The id in a key. A key that is not the id is never looked into, so any will do."""
        first = data[0] if len(data) > 0 else 1
        is_struct = first == ord("S") and data.startswith(b"Struct{")
        if not (first == 0 or first == ord("{") or is_struct or self.keys.may_be_in(headers)):
            return data
        if not self.settings().id_from_key:
            return data
        try:
            framed = self.keys.framed(data, headers)
            if framed is not None:
                return id_in(self.keys.read(framed))
        except BadInput as error:
            raise BadInput(
                f"the key cannot be read ({error}). If it is a binary integer, give --integer-keys"
            ) from None
        if first != ord("{"):
            return id_in_struct(data)
        try:
            key = decode_record(data)
        except BadInput:
            return data  # text that only begins with a brace, as some GUIDs do
        return id_in(key)


def check_size(data: bytes) -> None:
    if len(data) > MAX_RECORD_BYTES:
        raise BadInput(f"the record is larger than the limit of {MAX_RECORD_BYTES:,} bytes")


def is_plain_text(data: bytes) -> bool:
    """Whether this is a line of text that was not meant to be JSON."""
    if len(data) <= MAX_RECORD_BYTES:
        with suppress(UnicodeDecodeError):
            text = data.decode("utf-8-sig").strip()
            return text != "" and text.isprintable() and text[0] not in '{["'
    return False
