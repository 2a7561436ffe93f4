"""Splits a record into its id, label, weight and time, and the features that the model sees."""

from __future__ import annotations

import re
from codecs import BOM_UTF8
from collections.abc import Mapping
from typing import Any

import cython
import msgspec
import numpy as np

from ..dates import moment_in, utc_offset
from ..errors import BadInput, show
from ..limits import (
    MAX_DEPTH,
    MAX_ID_CHARACTERS,
    MAX_LABEL_CHARACTERS,
    MAX_RECORD_BYTES,
)
from ..objects import as_fields
from .block import BlockRow
from .settings import Settings

if not cython.compiled:
    from ..flatten import flatten, is_tokens, scalar, without_gaps
    from .block import as_features, as_record
    from .times import has_zone, respell_times
    from .values import identity_of, seconds_of, weight_of, without_point

decode_json = msgspec.json.Decoder().decode
ABSENT = object()
LABELS_HELD = 2000
STRING_OR_NAN = re.compile(rb'("(?:[^"\\]++|\\.)*+"?)|NaN', re.DOTALL)
is_position = re.compile(r"0|[1-9][0-9]{0,8}").fullmatch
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
    utc_offset: float  # of the zone that the time was written in
    features: Any  # a flat dict, a `BlockRow` that stands for one, or None

    def fields(self) -> dict[Any, Any] | None:
        """The features as a dict."""
        fields: dict[Any, Any] | None = as_features(self.features)
        self.features = fields
        return fields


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
        roles = [name for name in named[:4] if name is not None]
        self.has_distinct_roles = len(set(roles)) == len(roles)
        self.labels: dict[str, str | None] = {}
        self.classes = None
        if settings.classes is not None:
            self.classes = frozenset([without_point(name) for name in settings.classes])

    def parse(self, source: Any, time: Any, key: Any, is_label: bool) -> Record:
        row: Any = source if type(source) is BlockRow else None
        fields: Any = None
        if is_label:
            row, fields = None, self.label_fields(as_record(source))
        elif row is None or not (self.has_distinct_roles and row.select_features(self.reserved)):
            row, fields = None, flatten(as_record(source), self.reserved, False)
        record = Record.__new__(Record)
        record.label = self.label_in(taken(fields, row, self.label_field))

        given = None if self.id_field is None else taken(fields, row, self.id_field)
        if self.id_from_key and key is not None:
            given = unquoted(scalar(key, "message key"))
        record.given_id = record.id = None
        if given is not None:
            record.id = identity_of(given, self.id_field, longest_id)
            record.given_id = scalar(given, self.id_field)

        record.weight = 1.0
        if self.weight_field is not None:
            record.weight = weight_of(taken(fields, row, self.weight_field), self.weight_field)

        record.time, record.utc_offset = None, 0.0
        if self.time_field is not None:
            written = scalar(taken(fields, row, self.time_field), self.time_field)
            record.time = seconds_of(written, self.time_field)
            if type(written) is str and has_zone(written):
                record.utc_offset = utc_offset(moment_in(written))
        if record.time is None and time is not None:
            record.time = seconds_of(time, "timestamp")

        if row is not None:
            record.features = row
            return record
        for name in self.ignored:
            fields.pop(name, None)
        if not is_label:
            respell_times(fields)
        is_bare = not fields and record.label is not None
        if record.id is None and (is_label or (is_bare and self.id_from_key)):
            place = "the message key" if self.id_from_key else f"the field {show(self.id_field)}"
            raise BadInput(f"the label has no id: expected the event's id in {place}")
        record.features = None if is_label or (is_bare and record.id is not None) else fields
        return record

    def label_fields(self, source: Any) -> dict[Any, Any]:
        """Only the label, the id and the time, so that nothing else can get a label rejected."""
        source = source if type(source) is dict else as_fields(source)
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

    def label_in(self, value: Any) -> str | None:
        """The same object for each text that comes again, which later steps find at once."""
        label = self.labels.get(value) if type(value) is str else None
        if label is None:
            label = identity_of(value, self.label_field, longest_label)
            if label is not None and self.classes is not None and label not in self.classes:
                raise BadInput(
                    f"the label {show(label)} is not among the classes {show(sorted(self.classes))}"
                )
            if type(value) is str and len(self.labels) < LABELS_HELD:
                self.labels[value] = label
        return label


def taken(fields: Any, row: BlockRow | None, name: Any) -> Any:
    return fields.pop(name, None) if row is None else row.get(name)


def find(source: Any, name: Any) -> Any:
    """The value that `flatten` would put under a plain or dotted name, or ABSENT."""
    found = child(source, name)
    dot = name.find(".") if is_nothing(found) else -1
    while dot >= 0:
        inner = child(source, name[:dot])
        value = ABSENT if inner is ABSENT else find(inner, name[dot + 1 :])
        if not is_nothing(value):
            return value
        if found is ABSENT:
            found = value
        dot = name.find(".", dot + 1)
    return found


def picked(source: Any, names: Any) -> dict[Any, Any]:
    """The value under each name, or None."""
    fields = {}
    for name in names:
        value = find(source, name)
        fields[name] = None if value is ABSENT else value
    return fields


def is_nothing(value: Any) -> bool:
    return value is ABSENT or value is None


def child(source: Any, key: str) -> Any:
    if type(source) is BlockRow:
        return cython.cast(BlockRow, source).cell(key, ABSENT)
    source = source if type(source) is dict else as_fields(source)
    if type(source) is dict or isinstance(source, Mapping):
        value = source.get(key, ABSENT)
        return source.get(int(key), ABSENT) if value is ABSENT and is_position(key) else value
    if type(source) is np.ndarray:
        source = source.tolist()
    if not isinstance(source, (list, tuple)) or not is_position(key) or int(key) >= len(source):
        return ABSENT
    # A list of strings is one field, of tokens.
    return ABSENT if is_tokens(without_gaps(source)) else source[int(key)]


def unquoted(key: Any) -> Any:
    """A key that a JSON serializer wrote names the same event as a plain one."""
    if type(key) is str and len(key) > 1 and key[0] == '"':
        try:
            return decode_json(key)
        except (msgspec.DecodeError, UnicodeError):
            pass
    return key
