"""Bytes from Confluent's own serializers, with the schema's id before them or in a header."""

from base64 import b64decode, b64encode

import pytest
from google.protobuf.descriptor_pb2 import FileDescriptorProto

from streamnb import Engine, NaiveBayes
from streamnb.consumers.codecs.schemas import reader_for
from streamnb.errors import BadInput
from tests.consumers.codecs import recorded
from tests.consumers.codecs.mock_registry import avro, frame
from tests.consumers.codecs.support import decoder, registry_at

PAYMENT = {
    "fees": {"2": 1.5, "7": 0.5},
    "id": 2**63 + 42,
    "amount": 12.5,
    "is_gift": True,
    "age": 0,
    "channel": "TILL",
    "label": "FRAUD",
    "tags": ["new", "night"],
    "lines": [{"item": "tea", "count": -2}, {"item": "", "count": 0}],
    "card": None,
    "wallet": "w1",
    "merchant": {
        "name": "Café",
        "stars": None,
        "place": {"city": "Oslo", "at": {"latitude": 59.9, "longitude": 0.0}},
    },
    "from": {"city": "Rome", "at": None},
    "at": 1772323200.25,
    "took": -90,
    "visits": 0,
    "extra": {"a": [1.5, "b", None, {"c": False}], "d": 0},
    "detail": {"city": "Bern", "at": None},
    "due": "2026-03-31",
    "rate": 0.125,
    "tip": -1.0,
}
BLANK = dict.fromkeys(PAYMENT) | {"id": 0, "amount": 0.0, "is_gift": False, "channel": "WEB"}
KEYED = {"id_from_key": True}
TRACE = [("traceparent", b"00-ab-cd-01")]
everywhere = pytest.mark.parametrize("place", ["prefix", "header"])


@pytest.fixture
def registry(server):
    server.schemas += recorded.SCHEMAS
    return registry_at(server.url)


@everywhere
@pytest.mark.parametrize(
    ("topic", "record"),
    [
        ("payment", PAYMENT),
        ("blank", BLANK),
        ("line", {"item": "tea", "count": 0}),
        ("review", {"label": "FRAUD"}),
    ],
)
def test_protobuf_reads_as_it_was_written(registry, topic, record, place):
    data, headers = recorded.message(f"{topic} {place}")
    read = decoder(registry, topic=topic).value(data, TRACE + headers)
    assert read == record
    assert Engine(NaiveBayes(), time="at").assess(read).status == "predicted"


@everywhere
@pytest.mark.parametrize("topic", ["avro-word", "protobuf-word", "json-word"])
def test_a_bare_label_and_a_text_are_read(registry, topic, place):
    message = recorded.message(f"{topic} {place}")
    assert decoder(registry, KEYED, topic=topic, is_labels=True).value(*message) == "fraud"
    assert decoder(registry, topic=topic, text_field="body").value(*message) == {"body": "fraud"}


@everywhere
@pytest.mark.parametrize("topic", ["avro.key", "protobuf.key", "json.key", "bytes.key"])
def test_every_key_names_the_same_event(registry, topic, place):
    data, headers = recorded.message(f"{topic} {place}")
    assert decoder(registry, KEYED, topic=topic).key(data, headers + TRACE) in (42, b"42")
    assert decoder(registry, topic=topic).key(data, headers) == data


def test_a_header_may_hold_a_number_and_the_last_one_counts(server):
    headers = [
        ("__value_schema_id", frame(server.register(kind), b"")) for kind in ("int", "string")
    ]
    read = decoder(registry_at(server.url), KEYED, is_labels=True).value
    assert read(avro("string", "x" * 25), headers) == "x" * 25
    assert read(b'{"label": "a"}', headers) == {"label": "a"}


@pytest.mark.parametrize(
    ("header", "reason"),
    [
        (recorded.message("avro-word header")[1][0], r"schema [-0-9a-f]{36} .* --schema-registry"),
        (("__value_schema_id", b"17"), "names no schema"),
        (("__value_schema_id", b"\1abcd"), "names no schema"),
        (("apicurio.value.globalId", bytes(8)), "Apicurio"),
    ],
)
@pytest.mark.parametrize("data", [b"\nfraud", b"2"])
def test_bytes_whose_schema_cannot_be_had_never_become_a_class(header, reason, data):
    with pytest.raises(BadInput, match=reason):
        decoder(settings=KEYED, is_labels=True).value(data, [header])


def link(inner):
    size, length = len(inner), b""
    while size > 127:
        size, length = size >> 7, length + bytes([size & 127 | 128])
    return b"\n" + length + bytes([size]) + inner


def chain(depth):
    return link(chain(depth - 1)) if depth else b""


@pytest.mark.parametrize(
    ("payload", "reason"),
    [
        (b"", "does not fit Protobuf schema 1"),
        (b"\2\x7e", "no choice 63 among 3"),
        (b"\2\1", "no choice -1"),
        (b"\xfe\xff\xff\x7f", "does not fit"),
        (b"\0\x42\x05ab", "does not fit"),
        (b"\0\x42\x01\xff", "does not fit"),
        (b"\0\xa2\x01\x03\n\1x", "does not fit"),
        (b"\2\4" + chain(98), "nested past the limit"),
        (b"\2\4" + chain(300), "does not fit"),
        (b"\2\4" + link(b"") * 100_000, "more values than the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_protobuf_that_lies_is_refused(payload, reason):
    with pytest.raises(BadInput, match=reason):
        reader_for("schema 1", "PROTOBUF", recorded.PAYMENT_FILES)(payload)


def test_a_long_message_is_counted_before_it_is_given_memory():
    """Parsed, these 500,000 empty messages of 1,000 fields would take 4 GB."""
    file = FileDescriptorProto(syntax="proto3")
    wide = file.message_type.add(name="Wide")
    wide.field.add(name="more", number=1, type_name="Wide", label="LABEL_REPEATED")
    for number in range(2, 1001):
        wide.field.add(name=f"v{number}", number=number, type="TYPE_DOUBLE")
    read = reader_for("1", "PROTOBUF", {"": b64encode(file.SerializeToString()).decode()})
    # The last byte would make the library refuse it in other words.
    with pytest.raises(BadInput, match="more values than the limit"):
        read(b"\0" + link(b"") * 500_000 + b"\xff")


def test_a_long_message_reads_as_a_short_one():
    read = reader_for("schema 1", "PROTOBUF", recorded.PAYMENT_FILES)
    unknown_group, unknown_float = b"\xf3\1\x08\1\xf4\1", b"\xfd\1abcd"
    payload = recorded.message("payment prefix")[0][6:] + unknown_group + unknown_float
    repeated = {name: PAYMENT[name] * 50 for name in ("tags", "lines")}
    assert read(b"\0" + payload * 50) == PAYMENT | repeated


def test_a_guid_is_a_dead_letter_where_a_working_registry_has_none(server):
    registry = registry_at(server.url, patience=60, clock=iter(range(0, 999, 3)).__next__)
    registry.reader(server.register("int"))
    server.fault = 404, {"error_code": 404, "message": "HTTP 404 Not Found"}
    with pytest.raises(BadInput, match="has no GUIDs"):
        decoder(registry).value(*recorded.message("avro-word header"))


def test_what_a_newer_writer_added_is_no_obstacle():
    read = reader_for("schema 1", "PROTOBUF", recorded.PAYMENT_FILES)
    assert read(b"\2\2" + b"\x08\x09" + b"\x78\1") == {"label": "9"}
    assert read(b"\0\x92\x01\x07\n\5x/a.B")["detail"] == {"@type": "a.B"}


def test_a_descriptor_may_leave_its_types_to_be_looked_up():
    """The registry builds its descriptors from the text, with names as they stand there."""
    file = FileDescriptorProto.FromString(b64decode(recorded.PAYMENT_FILES[""]))
    for field in file.message_type[0].field:
        if field.type_name:
            field.type_name = field.type_name.removeprefix(".shop").removeprefix(".")
            field.ClearField("type")
    files = recorded.PAYMENT_FILES | {"": b64encode(file.SerializeToString()).decode()}
    payload = recorded.message("payment prefix")[0][5:]
    assert reader_for("schema 1", "PROTOBUF", files)(payload) == PAYMENT


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"": 'syntax = "proto3";'}, "format=serialized"),
        ({"": recorded.PAYMENT_FILES[""]}, "imports shop/merchant.proto, which is not among"),
        (recorded.PAYMENT_FILES | {"shop/place.proto": ""}, "Protobuf schema 1 cannot be used"),
    ],
)
def test_a_schema_that_cannot_be_used_says_why(files, reason):
    with pytest.raises(BadInput, match=reason):
        reader_for("schema 1", "PROTOBUF", files)(b"\0")
