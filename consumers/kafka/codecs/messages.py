"""Tells a message's form by its first byte, so that plain JSON pays for no other."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import cython
import msgspec

from streamnb.engine.settings import Settings
from streamnb.errors import BadInput, show
from streamnb.limits import MAX_RECORD_BYTES

from ...label_source import LabelSource
from ..config import SKIP
from ..port import Headers
from .registry import Registry

if TYPE_CHECKING or not cython.compiled:
    from streamnb.engine.records import decode_record

    from .envelopes import payload_of, unwrapped

# Schema Registry's frame is a zero byte, a schema's id in four bytes, and the payload.
FRAME_BYTES = 5
# How Kafka Connect's StringConverter writes a key of one field.
CONNECT_STRUCT = re.compile(rb"Struct\{[^=,]+=([^=]*)\}")


class MessageReader:
    def __init__(
        self,
        settings: Callable[[], Settings],
        registry: Registry | None,
        labels: LabelSource | None,
        text_field: str | None,
    ) -> None:
        self.settings = settings
        self.registry = registry
        self.labels = labels
        self.text_field = text_field

    def value(self, data: bytes, headers: Headers = ()) -> Any:
        if len(data) > 0 and data[0] == 0:
            return unwrapped(self.framed(data), self.settings, self.labels)
        try:
            record = decode_record(data)
        except BadInput as error:
            if self.labels is None and is_plain_text(data):
                raise BadInput(f"{error}. If it is text, give --plain-text FIELD") from None
            raise
        return unwrapped(record, self.settings, self.labels)

    def label(self, data: bytes, headers: Headers = ()) -> Any:
        """Where the key is the id, a label may also be a bare word."""
        try:
            return self.value(data)
        except BadInput:
            if self.settings().id_from_key and is_plain_text(data):
                return data.decode("utf-8-sig").strip()
            raise

    def text(self, data: bytes, headers: Headers = ()) -> Any:
        if len(data) > 0 and data[0] == 0:
            text = self.framed(data)
            if type(text) is not str:
                raise BadInput(f"--plain-text expects text, but the record is {show(text)}")
            return {self.text_field: text}
        check_size(data)
        try:
            return {self.text_field: data.decode("utf-8-sig")}
        except UnicodeDecodeError as error:
            raise BadInput(f"the text is not valid UTF-8, at byte {error.start}") from None

    def framed(self, data: bytes) -> Any:
        check_size(data)
        if len(data) < FRAME_BYTES:
            raise BadInput("the record is not JSON, and too short to be in Schema Registry's frame")
        number = int.from_bytes(data[1:FRAME_BYTES], "big", signed=True)
        payload = data[FRAME_BYTES:]
        # A JSON object needs no registry. A string does if there is one, since Avro can look so.
        if payload.startswith(b"{") or (self.registry is None and payload.startswith(b'"')):
            try:
                return decode_record(payload)
            except BadInput:
                if self.registry is None and payload.startswith(b'{"'):
                    raise
        if self.registry is None:
            raise BadInput(
                f"the record is not JSON, and seems to be written with schema {number} of a "
                "Schema Registry: give its address with --schema-registry"
            )
        return self.registry.reader(number)(payload)

    def key(self, data: bytes, headers: Headers = ()) -> Any:
        """The id in a key. A key that is not the id is never looked into, so any will do."""
        first = data[0] if len(data) > 0 else 1
        if first != 0 and first != ord("{") and not (first == ord("S") and b"{" in data):
            return data
        if not self.settings().id_from_key:
            return data
        if first == ord("S"):
            found = CONNECT_STRUCT.fullmatch(data)
            return found[1] if found else data
        if first == 0:
            try:
                return id_in(self.framed(data))
            except BadInput as error:
                raise BadInput(
                    f"the key cannot be read ({error}). If it is a binary integer, give "
                    "--integer-keys"
                ) from None
        try:
            key = decode_record(data)
        except BadInput:
            return data  # text that only begins with a brace, as some GUIDs do
        return id_in(key)


def id_in(key: Any) -> Any:
    """A key of one field is that field's value. Several are spelled in the order of their names."""
    key = payload_of(key)
    if key is SKIP:
        return None
    if type(key) is dict and len(key) == 1:
        (key,) = key.values()
    if type(key) is not dict and type(key) is not list:
        return key
    try:
        return msgspec.json.encode(key, order="sorted").decode()
    except RecursionError:
        raise BadInput("the key is nested too deeply to be an id") from None


def integer_key(data: bytes, headers: Headers = ()) -> Any:
    """As Kafka's ShortSerializer, IntegerSerializer and LongSerializer write them."""
    if len(data) not in (2, 4, 8):
        raise BadInput(f"--integer-keys expects 2, 4 or 8 bytes, but the key is {show(data)}")
    return int.from_bytes(data, "big", signed=True)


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
