"""The Avro reader, against what fastavro writes, and against payloads that lie."""

import json
import tracemalloc
import uuid
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from streamnb.consumers.codecs.schemas import reader_for
from streamnb.errors import BadInput
from tests.consumers.codecs.mock_registry import avro, record_of

POINT = record_of("Point", x="float", tag={"type": "fixed", "name": "Tag", "size": 2})
EVERYTHING = record_of(
    "test.Everything",
    nothing="null",
    flag="boolean",
    small="int",
    large="long",
    real="double",
    raw="bytes",
    text=["null", "string"],
    kind={"type": "enum", "name": "Kind", "symbols": ["A", "B"]},
    points={"type": "array", "items": POINT},
    named={"type": "map", "values": ["null", "Point"]},
)
points = st.fixed_dictionaries(
    {"x": st.floats(width=32, allow_nan=False), "tag": st.binary(min_size=2, max_size=2)}
)
everything = st.fixed_dictionaries(
    {
        "nothing": st.none(),
        "flag": st.booleans(),
        "small": st.integers(-(2**31), 2**31 - 1),
        "large": st.integers(-(2**63), 2**63 - 1) | st.sampled_from([-(2**63), 2**63 - 1, -1]),
        "real": st.floats(allow_nan=False),
        "raw": st.binary(),
        "text": st.none() | st.text(),
        "kind": st.sampled_from("AB"),
        "points": st.lists(points, max_size=3),
        "named": st.dictionaries(st.text(), st.none() | points, max_size=3),
    }
)
CHAIN = record_of("Chain", next=["null", "Chain"])


def reader(schema):
    return reader_for("schema 1", "AVRO", {"": json.dumps(schema)})


def array(items):
    return {"type": "array", "items": items}


@given(everything)
def test_every_type_reads_as_it_was_written(value):
    assert reader(EVERYTHING)(avro(EVERYTHING, value)) == value


def test_blocks_may_give_their_size():
    assert reader(array("int"))(b"\x03\x04\x02\x04" + b"\x02\x06" + b"\0") == [1, 2, 3]


def test_logical_types_read_as_json_would_have_them():
    decimal = {"logicalType": "decimal", "precision": 9, "scale": 2}
    schema = record_of(
        "Row",
        amount=["null", {"type": "bytes", **decimal}],
        refund={"type": "fixed", "name": "Money", "size": 4, **decimal},
        rate=record_of("io.debezium.data.VariableScaleDecimal", scale="int", value="bytes"),
        day={"type": "int", "logicalType": "date"},
        born={"type": "int", "connect.name": "io.debezium.time.Date"},
        at={"type": "long", "logicalType": "timestamp-millis"},
        id={"type": "string", "logicalType": "uuid"},
    )
    written = {
        "amount": Decimal("12.10"),
        "refund": Decimal("-0.07"),
        "rate": {"scale": 3, "value": b"}"},
        "day": date(2026, 3, 1),
        "born": -1,
        "at": datetime(2026, 3, 1, tzinfo=UTC),
        "id": uuid.UUID(int=1),
    }
    assert list(reader(schema)(avro(schema, written)).values()) == [
        *(12.1, -0.07, 0.125, "2026-03-01", "1969-12-31", 1772323200000, str(written["id"]))
    ]


def test_a_default_that_does_not_fit_its_type_is_no_obstacle():
    schema = record_of("Row", v=["null", "int"])
    schema["fields"][0]["default"] = "null"
    assert reader(schema)(b"\2\6") == {"v": 3}


def decimal_of(**details):
    return {"type": "bytes", "logicalType": "decimal", **details}


def connects(scale):
    marks = {"connect.name": "org.apache.kafka.connect.data.Decimal"}
    return decimal_of(precision=3, scale=scale, **marks, **{"connect.parameters": {"scale": scale}})


def fixed(name, **details):
    return {"type": "fixed", "name": name, "size": 1, **details}


ENTRY = record_of("MapEntry", key="int", value=decimal_of(precision=4, scale=1))


@pytest.mark.parametrize(
    ("kind", "payload", "value"),
    [
        (decimal_of(precision=4, scale=-2), "027d", b"}"),
        (decimal_of(scale=2), "027d", b"}"),
        (decimal_of(precision=2, scale=5), "027d", b"}"),
        (decimal_of(precision="4"), "027d", b"}"),
        ({"type": "string", "logicalType": "decimal", "precision": 4}, "027d", "}"),
        (connects(-2), "027d", 12500),
        (connects(5), "027d", 0.00125),
        # As Java's BigDecimalConversion writes them.
        ({"type": "bytes", "logicalType": "big-decimal"}, "080404e204", 12.5),
        ({"type": "bytes", "logicalType": "big-decimal"}, "0602f905", -7000),
        (array(ENTRY), "020e027d00", {"7": 12.5}),
        ({"type": "enum", "name": "Season", "symbols": ["été", "冬"]}, "02", "冬"),
    ],
)
def test_types_that_java_accepts_are_read(kind, payload, value):
    assert reader(record_of("Row", v=kind))(bytes.fromhex(payload)) == {"v": value}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (fixed("F"), {"type": "F"}),
        (fixed("F"), {"type": "a.F"}),
        (fixed("F", namespace=""), "F"),
        (fixed(".F"), "F"),
        (fixed("F", namespace=""), ".F"),
        (fixed("F", namespace=None), "a.F"),
        (fixed("b.F", namespace="ignored"), "b.F"),
        ("F", fixed("F")),
    ],
)
def test_a_named_type_is_found_however_it_is_spelled(first, second):
    assert reader(record_of("a.Row", p=first, q=second))(b"xy") == {"p": b"x", "q": b"y"}


def test_a_name_in_the_enclosing_namespace_hides_one_in_none():
    schema = record_of("a.Row", p=fixed("F", namespace=""), q=fixed("F", size=2), r="F")
    assert reader(schema)(b"xyyzz")["r"] == b"zz"


def doubling(depth):
    """A type of 2 ** depth values, none of which takes a byte."""
    if not depth:
        return record_of("Level0")
    return record_of(f"Level{depth}", a=doubling(depth - 1), b=f"Level{depth - 1}")


HUGE = avro("long", 2**62)


@pytest.mark.parametrize(
    ("schema", "payload", "reason"),
    [
        ("string", HUGE + b"abc", "bytes are called for"),
        (["bytes"], b"\0\x01", "-1 bytes are called for"),
        (array("null"), HUGE, "past the limit"),
        (array("null"), avro("long", -(2**63)), "past the limit"),
        (array("null"), avro("long", 100_000) * 100_000, "more values than the limit"),
        (doubling(30), b"", "more values than the limit"),
        (CHAIN, b"\2" * 1_000_000, "nested past the limit"),
        (record_of("Endless", again="Endless"), b"", "nested past the limit"),
        (
            {"type": "bytes", "logicalType": "decimal", "precision": 4},
            b"1" * 9999,
            "too long",
        ),
        ("long", b"\xff" * 11, "more than 64 bits"),
        (["null", "int"], b"\4", "no choice 2 among 2"),
        (["null", "int"], b"\1", "no choice -1"),
        ("boolean", b"\2", "neither 0 nor 1"),
        ("string", b"\2\xff", "not UTF-8"),
        ("double", b"1234", "8 bytes are called for, and 4 left"),
        ("int", b"\2\2", "1 bytes are left over"),
        ({"type": "record"}, b"", "Avro schema 1 cannot be used: it lacks 'name'"),
        ("Missing", b"", "the type Missing is not defined"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_payload_that_lies_is_refused_in_little_memory(schema, payload, reason):
    read = reader(schema)
    tracemalloc.start()
    try:
        with pytest.raises(BadInput, match=reason):
            read(payload)
        assert tracemalloc.get_traced_memory()[1] < 64 << 20
    finally:
        tracemalloc.stop()
