"""Takes a record out of Kafka Connect's envelope, and a row out of Debezium's.

An inserted row is an event. An update can only bring that event's label: as a second event it
would be learned twice, and with values that were written after the outcome was known.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import cython

from streamnb.engine.records import ABSENT
from streamnb.engine.settings import Settings
from streamnb.errors import BadInput, show
from streamnb.limits import MAX_DEPTH

from ..decoding import SKIP
from ..label_source import LabelSource
from .logical import CODED, from_connect, from_mongodb, scaled_decimal

if TYPE_CHECKING or not cython.compiled:
    from streamnb.engine.records import decode_record, find

# Create, read in a snapshot, update, delete, truncate, message.
OPERATIONS = ("c", "r", "u", "d", "t", "m")
ENVELOPE_FIELDS = frozenset(
    ["op", "before", "after", "source", "transaction", "ts_ms", "ts_us", "ts_ns"]
)
# A record with none of these fields is in no envelope, nor in kcat's.
ENVELOPE_MARKS = frozenset(["op", "payload", "__deleted", "__op"])
FLOAT = object()
NOT_FINITE = ("NaN", "Infinity", "-Infinity")


def unwrapped(
    record: Any, settings: Callable[[], Settings], labels: LabelSource | None = None
) -> Any:
    """The record itself, unless it is an envelope. SKIP if that holds nothing of use.

    `labels` is given for a topic or a file that holds only labels.
    """
    payload = payload_of(record)
    if type(payload) is not dict:
        return payload
    fields: dict[str, Any] = payload
    if "op" in fields and is_change(fields):
        before, after = fields.get("before"), fields.get("after")
        if payload is record:
            guess_codes(before)
            guess_codes(after)
        return changed_row(fields["op"], before, after, settings, labels)
    if "__deleted" in fields or "__op" in fields:
        if payload is record:
            guess_codes(fields)
        return flattened_row(fields, settings, labels)
    return fields


def payload_of(record: Any) -> Any:
    if type(record) is not dict:
        return record
    fields: dict[str, Any] = record
    if len(fields) != 2 or "schema" not in fields or "payload" not in fields:
        return fields
    schema, payload = fields["schema"], fields["payload"]
    if schema is not None and not (type(schema) is dict and "type" in schema):
        return fields
    if payload is None:
        return SKIP
    try:
        return payload if schema is None else spelled_out(payload, coded_parts(schema, 0))
    except BadInput:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        raise BadInput(f"the payload does not fit its Connect schema: {show(error)}") from None


def coded_parts(schema: dict[str, Any], depth: int) -> Any:
    """What of the schema leads to a value in a code: (schema, its fields or its items), or None.

    Found once, so that a long array of a wide type costs their sum and not their product.
    """
    if depth > MAX_DEPTH + 1:  # one more, for Debezium's envelope
        raise BadInput(f"the record is nested past the limit of {MAX_DEPTH} levels")
    kind = schema.get("type")
    if kind == "double" or kind == "float":
        return FLOAT
    if "name" in schema and schema["name"] in CODED:
        return schema, None
    if "fields" in schema:
        fields = {}
        for field in schema["fields"]:
            if (parts := coded_parts(field, depth + 1)) is not None:
                fields[field["field"]] = parts
        return (schema, fields) if fields else None
    if kind == "map":
        return schema, coded_parts(schema["values"], depth + 1)
    items = coded_parts(schema["items"], depth + 1) if kind == "array" else None
    return None if items is None else (schema, items)


def spelled_out(value: Any, parts: Any) -> Any:
    if parts is None or value is None:
        return value
    if parts is FLOAT:  # JSON has no NaN or Infinity, so they are written as text
        return None if type(value) is str and value in NOT_FINITE else value
    schema, inner = parts
    if type(inner) is dict:
        fields, row = inner, value
        for name, item in row.items():
            if (spelled := spelled_out(item, fields.get(name))) is not item:
                row[name] = spelled
        return row
    if schema.get("type") == "map":  # one whose keys are not text is a list of pairs
        pairs = value if type(value) is list else value.items()
        return {str(key): spelled_out(item, inner) for key, item in pairs}
    if inner is None:
        return from_connect(value, schema)
    return [spelled_out(item, inner) for item in value]


def from_column(value: Any) -> Any:
    """A value of a row that came without Connect's schema, where its own form tells its code."""
    if type(value) is str:
        return None if value == "NaN" else value
    if type(value) is dict and len(value) == 2 and type(value.get("scale")) is int:
        try:
            return scaled_decimal(value)
        except (KeyError, TypeError, ValueError):
            pass
    return value


def guess_codes(row: Any) -> None:
    if type(row) is dict:
        columns: dict[str, Any] = row
        for name, value in columns.items():
            if type(value) is list:
                columns[name] = [from_column(item) for item in value]
            elif (plain := from_column(value)) is not value:
                columns[name] = plain


def is_change(fields: dict[str, Any]) -> bool:
    if fields["op"] not in OPERATIONS:
        return False
    source = fields.get("source")
    if type(source) is dict and "connector" in source:
        return True
    # Flink and others write the same envelope without a source.
    has_row = type(fields.get("after")) is dict or type(fields.get("before")) is dict
    return has_row and ENVELOPE_FIELDS.issuperset(fields)


def flattened_row(fields: dict[str, Any], settings: Any, labels: Any) -> Any:
    """What Debezium's ExtractNewRecordState leaves: the row, and its own fields beginning `__`."""
    if fields.get("__deleted") in (True, "true"):
        return SKIP
    names = settings()
    kept = (names.id, names.time, names.label, names.weight)
    row = {}
    for name, value in fields.items():
        if not name.startswith("__") or name in kept or labels is not None:
            row[name] = value
    operation = fields.get("__op")
    return changed_row(operation if operation in OPERATIONS else "c", None, row, settings, labels)


def changed_row(operation: Any, before: Any, after: Any, settings: Any, labels: Any) -> Any:
    if operation not in ("c", "r", "u"):
        return SKIP
    if operation != "u":
        return row_in(after)
    if after is None:
        raise BadInput("the update has no row in `after`: have Debezium capture whole rows")
    after, before, names = row_in(after), None if before is None else row_in(before), settings()
    news = labelling(after, names, labels)
    if news is None or (before is not None and news == labelling(before, names, labels)):
        return SKIP
    return label_in(after, names) if labels is None else after


def row_in(state: Any) -> Any:
    row = from_mongodb(decode_record(state), 0) if type(state) is str else state
    if type(row) is not dict:
        raise BadInput(f"the change event holds {show(row)} where a row should be")
    return row


def labelling(row: Any, settings: Any, labels: Any) -> Any:
    """The label that a row gives and the id of its event, or None if it gives no label."""
    label, id = value_at(row, settings.label), value_at(row, settings.id)
    if labels is not None:
        label = labels.meaning or label
        id = id if labels.id is None else value_at(row, labels.id)
    return None if label is None or label == "" else (label, id)


def label_in(after: Any, settings: Any) -> Any:
    """Without the features, which would make the update an event."""
    id = value_at(after, settings.id)
    if (id is None or id == "") and not settings.id_from_key:
        raise BadInput(
            "the update has a label, but no id that ties it to the inserted row: name the "
            "primary key with --id, or give --id-from-key"
        )
    record = {}
    for name in (settings.label, settings.id, settings.time):
        if name is not None:
            record[name] = value_at(after, name)
    return record


def value_at(row: Any, name: Any) -> Any:
    value = None if name is None else find(row, name)
    return None if value is ABSENT else value
