"""Splits a record into its id, label, weight and time, and the features that the model sees."""

from __future__ import annotations

import re
from codecs import BOM_UTF8
from collections.abc import Mapping
from typing import Any

import cython
import msgspec

from ..errors import BadInput, show
from ..limits import (
    MAX_DEPTH,
    MAX_ID_CHARACTERS,
    MAX_LABEL_CHARACTERS,
    MAX_RECORD_BYTES,
)
from .settings import Settings

if not cython.compiled:
    from ..flatten import flatten, scalar
    from .values import seconds_of, text_of, weight_of

decode_json = msgspec.json.Decoder().decode
ABSENT = object()
STRING_OR_NAN = re.compile(rb'("(?:[^"\\]++|\\.)*+"?)|NaN', re.DOTALL)
longest_id, longest_label = MAX_ID_CHARACTERS, MAX_LABEL_CHARACTERS  # as C integers


def decode_record(data: Any) -> Any:
    """Parses the bytes of one JSON value, or raises BadInput."""
    if len(data) > MAX_RECORD_BYTES:
        raise BadInput(f"the record is larger than the limit of {MAX_RECORD_BYTES:,} bytes")
    try:
        try:
            return decode_json(data)
        except msgspec.DecodeError:
            return decode_json(mended(data.encode() if type(data) is str else bytes(data)))
    except UnicodeDecodeError:
        raise BadInput("the record is not valid UTF-8") from None
    except RecursionError:
        raise BadInput(f"the record is nested past the limit of {MAX_DEPTH} levels") from None
    except msgspec.ValidationError as error:
        raise BadInput(f"the record holds a value that cannot be read: {error}") from None
    except msgspec.DecodeError as error:
        detail = str(error).removeprefix("JSON is malformed: ")
        raise BadInput(f"the record is not JSON: {detail}") from None


def mended(data: bytes) -> bytes:
    """Without a byte order mark, and with null where Python's own `json` wrote NaN."""
    data = data.removeprefix(BOM_UTF8)
    return STRING_OR_NAN.sub(string_or_null, data) if b"NaN" in data else data


def string_or_null(found: re.Match[bytes]) -> bytes:
    return found[1] or b"null"


class Record:
    """A record in parts. `features` is None for a label alone; `id` and `label` are text."""

    given_id: Any
    id: str | None
    label: str | None
    weight: float
    time: float | None
    features: dict[Any, Any] | None


class Parser:
    def __init__(self, settings: Settings) -> None:
        self.label_field = settings.label
        self.id_field = settings.id
        self.time_field = settings.time
        self.weight_field = settings.weight
        self.id_from_key = settings.id_from_key
        self.ignored = settings.ignore
        named = [settings.label, settings.id, settings.time, settings.weight, *settings.ignore]
        self.reserved = frozenset([name for name in named if name is not None])
        self.classes = None if settings.classes is None else frozenset(settings.classes)

    def parse(self, source: Any, time: Any, key: Any, is_label: bool) -> Record:
        fields = self.label_fields(source) if is_label else flatten(source, self.reserved, False)
        record = Record.__new__(Record)
        record.label = self.check(
            text_of(fields.pop(self.label_field, None), self.label_field, longest_label)
        )

        given = None if self.id_field is None else fields.pop(self.id_field, None)
        if self.id_from_key and key is not None:
            given = unquoted(scalar(key, "message key"))
        record.given_id = record.id = None
        if given is not None:
            record.id = text_of(given, self.id_field, longest_id)
            record.given_id = scalar(given, self.id_field)

        record.weight = 1.0
        if self.weight_field is not None:
            record.weight = weight_of(fields.pop(self.weight_field, None), self.weight_field)

        record.time = None
        if self.time_field is not None:
            record.time = seconds_of(fields.pop(self.time_field, None), self.time_field)
        if record.time is None and time is not None:
            record.time = seconds_of(time, "timestamp")

        for name in self.ignored:
            fields.pop(name, None)
        is_bare = not fields and record.label is not None
        if record.id is None and (is_label or (is_bare and self.id_from_key)):
            place = "the message key" if self.id_from_key else f"the field {show(self.id_field)}"
            raise BadInput(f"the label has no id: expected the event's id in {place}")
        record.features = None if is_label or (is_bare and record.id is not None) else fields
        return record

    def label_fields(self, source: Any) -> dict[Any, Any]:
        """Only the label, the id and the time, so that nothing else can get a label rejected."""
        if not isinstance(source, Mapping):
            if not self.id_from_key:
                raise BadInput(f"expected an object with an id and a label, got {show(source)}")
            return {self.label_field: source}
        fields = {}
        for name in (self.label_field, self.id_field, self.time_field):
            value = ABSENT if name is None else find(source, name)
            if value is not ABSENT:
                fields[name] = value
        if self.label_field not in fields:
            raise BadInput(
                f"the label's record has no field {show(self.label_field)}, "
                f"only {show(list(source))}"
            )
        return fields

    def check(self, label: str | None) -> str | None:
        if label is not None and self.classes is not None and label not in self.classes:
            raise BadInput(
                f"the label {show(label)} is not among the classes {show(sorted(self.classes))}"
            )
        return label


def find(source: Any, name: Any) -> Any:
    """The value under a plain or dotted name, or ABSENT."""
    if name in source:
        return source[name]
    dot = name.find(".")
    while dot >= 0:
        inner = source.get(name[:dot])
        value = find(inner, name[dot + 1 :]) if isinstance(inner, Mapping) else ABSENT
        if value is not ABSENT:
            return value
        dot = name.find(".", dot + 1)
    return ABSENT


def unquoted(key: Any) -> Any:
    """A key that a JSON serializer wrote names the same event as a plain one."""
    if type(key) is str and len(key) > 1 and key[0] == '"':
        try:
            return decode_json(key)
        except (msgspec.DecodeError, UnicodeError):
            pass
    return key
