"""JSON, text, keys, and the envelopes of Kafka Connect and Debezium."""

import json
from base64 import b64encode

import pytest

from streamnb import Engine, GaussianNB
from streamnb.consumers.decoding import SKIP
from streamnb.consumers.label_source import LabelSource
from streamnb.engine.settings import Settings
from streamnb.errors import BadInput
from tests.consumers.codecs.mock_registry import frame, record_of
from tests.consumers.codecs.support import (
    MONEY,
    change,
    connect,
    decoder,
    dumps,
    registry_at,
    struct,
)

ROW = {"id": 7, "amount": 12.5, "label": None}
LABELLED = ROW | {"amount": 0.0, "label": "fraud"}
LABEL = {"id": 7, "label": "fraud"}


@pytest.mark.parametrize("framed", [lambda data: data, lambda data: frame(9, data)])
@pytest.mark.parametrize(
    ("message", "record"),
    [
        (ROW, ROW),
        (connect(ROW), ROW),
        ({"schema": None, "payload": ROW}, ROW),
        (connect(None), SKIP),
        (change("c", None, ROW), ROW),
        (change("r", None, LABELLED), LABELLED),
        (connect(change("c", None, ROW)), ROW),
        ({"before": None, "after": ROW, "op": "c"}, ROW),
        (change("u", None, LABELLED), LABEL),
        (change("u", ROW, LABELLED), LABEL),
        (change("u", ROW, ROW | {"amount": 3}), SKIP),
        (change("u", LABELLED, LABELLED | {"amount": 3}), SKIP),
        (change("u", None, {"id": 7, "amount": 3}), SKIP),
        (change("d", LABELLED, None), SKIP),
        (change("t"), SKIP),
        (ROW | {"__deleted": "false", "__table": "payments"}, ROW),
        (LABELLED | {"__deleted": "true"}, SKIP),
        (LABELLED | {"__op": "u"}, LABEL),
        (LABELLED | {"__op": "d"}, SKIP),
    ],
)
def test_envelopes_need_no_option(message, record, framed):
    assert decoder().value(framed(dumps(message))) == record


@pytest.mark.parametrize(
    "record",
    [
        {"schema": "public", "payload": "select 1"},
        {"schema": {"type": "x"}, "payload": {"a": 1}, "label": "a"},
        {"op": "d", "label": "a"},
        {"op": "u", "before": 3, "after": 4},
        {"op": "c", "after": {"a": 1}, "source": {"ip": "a"}, "label": "a"},
        {"op": ["c"], "source": {"connector": "usb"}},
    ],
)
def test_a_record_that_only_resembles_an_envelope_is_left_alone(record):
    assert decoder().value(dumps(record)) == record


def test_connects_decimals_and_dates_are_spelled_out():
    row = struct(
        amount=MONEY,
        refunds={"type": "array", "items": MONEY},
        rate={**struct(), "name": "io.debezium.data.VariableScaleDecimal"},
        day={"type": "int32", "name": "io.debezium.time.Date"},
        tip=MONEY,
    )
    after = {"amount": "BOI=", "refunds": ["/5w="], "rate": {"scale": 3, "value": "fQ=="}}
    message = connect(change("c", None, after | {"day": 20513, "tip": None}), struct(after=row))
    expected = {"amount": 12.5, "refunds": [-1.0], "rate": 0.125, "day": "2026-03-01", "tip": None}
    assert decoder().value(dumps(message)) == expected


def test_a_null_is_a_tombstone():
    assert decoder().value(b"null") is decoder(is_labels=True).value(b"null") is SKIP


def test_a_decimal_is_bounded_by_its_size_and_not_by_its_zeros():
    padded = b64encode((300 * 10**2046).to_bytes(851)).decode()
    schema = struct(v=MONEY | {"parameters": {"scale": "2046"}})
    assert decoder().value(dumps(connect({"v": padded}, schema))) == {"v": 300}


def test_connects_maps_and_floats_are_spelled_out():
    numbered = {"type": "map", "keys": {"type": "int32"}}
    schema = struct(
        fees=numbered | {"values": MONEY},
        names=numbered | {"values": {"type": "string"}},
        ratio={"type": "double"},
        peaks={"type": "array", "items": {"type": "float"}},
        word={"type": "string"},
    )
    row = {"fees": [[7, "BOI="]], "names": [[1, "a"]], "ratio": "NaN", "word": "NaN"}
    message = connect(change("c", None, row | {"peaks": [1.5, "-Infinity"]}), struct(after=schema))
    expected = {"fees": {"7": 12.5}, "names": {"1": "a"}, "ratio": None, "word": "NaN"}
    assert decoder().value(dumps(message)) == expected | {"peaks": [1.5, None]}


@pytest.mark.parametrize("wrap", [lambda row: change("c", None, row), {"__op": "c"}.__or__])
def test_a_row_without_its_schema_is_read_by_its_form(wrap):
    rate, alike = {"scale": 3, "value": "fQ=="}, {"scale": 5, "value": "very good"}
    record = decoder().value(dumps(wrap({"rate": rate, "all": [rate], "v": "NaN", "mark": alike})))
    assert record == {"rate": 0.125, "all": [0.125], "v": None, "mark": alike}


@pytest.mark.timeout(30)
def test_a_long_array_of_a_wide_type_is_read_in_one_pass():
    wide = struct(**{str(number): {"name": "io.debezium.time.Date"} for number in range(9000)})
    record = {"rows": [{}] * 120_000}
    message = connect(record, struct(rows={"type": "array", "items": wide}))
    assert decoder().value(dumps(message)) == record


def test_a_mongodb_document_is_read_from_its_string():
    document = '{"_id": {"$oid": "ab"}, "n": {"$numberLong": "5"}, "at": {"$date": 1700000000000}}'
    record = decoder().value(dumps(change("c", None, document)))
    assert record == {"_id": "ab", "n": 5, "at": 1700000000000}


def learned(messages, **settings):
    engine = Engine(GaussianNB(), **settings)
    read = decoder(settings=settings).value
    for time, message in messages:
        if (record := read(dumps(message))) is not SKIP:
            engine.process(record, time)
    return engine


def test_a_rows_life_is_learned_once_with_the_values_it_was_inserted_with():
    first = ROW | {"label": "ok"}
    life = [change("c", None, ROW), change("u", None, first), change("u", None, LABELLED)]
    life += [change("u", None, LABELLED | {"amount": 9}), change("d", LABELLED)]
    engine = learned(enumerate(life))
    plain = learned(enumerate([ROW, {"id": 7, "label": "ok"}, LABEL]))
    assert engine.stats()["counts"]["corrected"] == 1
    assert engine.digest() == plain.digest()


def test_an_update_after_the_wait_is_not_learned_again():
    others = [(time, {"id": f"other {time}", "amount": 1}) for time in range(1, 200)]
    messages = [(0, change("c", None, LABELLED)), *others, (200, change("u", None, LABELLED))]
    engine = learned(messages, label_wait=10.0)
    assert not engine.keeps("7")
    assert engine.stats()["examples"] == 1


def test_an_update_follows_the_engines_names():
    settings = {"label": "review.verdict", "id": "pk", "time": "at"}
    after = {"pk": 1, "at": 5, "review": {"verdict": "a", "by": "b"}, "amount": 2}
    record = decoder(settings=settings).value(dumps(change("u", None, after)))
    assert record == {"review.verdict": "a", "pk": 1, "at": 5}


REVIEW = {"id": 7, "payment_id": 42, "label": "fraud"}
CHARGEBACK = {"id": 7, "payment_id": 42}


@pytest.mark.parametrize(
    ("meaning", "message", "is_label"),
    [
        (None, change("u", None, REVIEW), True),
        (None, REVIEW | {"__op": "u"}, True),
        (None, change("u", REVIEW | {"payment_id": 41}, REVIEW), True),
        (None, change("u", REVIEW, REVIEW | {"note": "seen"}), False),
        (None, change("u", None, REVIEW | {"label": None}), False),
        ("fraud", change("u", CHARGEBACK | {"payment_id": None}, CHARGEBACK), True),
        ("fraud", change("u", CHARGEBACK, CHARGEBACK | {"note": "seen"}), False),
    ],
)
def test_an_update_in_a_table_of_labels_follows_its_options(meaning, message, is_label):
    source = LabelSource("payment_id", meaning)
    record = decoder(is_labels=True, label_source=source).value(dumps(message))
    assert (record is not SKIP) == is_label
    if is_label:
        assert source.restated(record, Settings()).items() >= {"id": 42, "label": "fraud"}.items()


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (dumps(change("u", None, {"amount": 1, "label": "a"})), "primary key with --id"),
        (dumps(change("u")), "no row in `after`"),
        (dumps(change("c")), "where a row should be"),
        (dumps(connect({"v": "!"}, struct(v=MONEY))), "does not fit its Connect schema"),
        (dumps(connect({"v": "BBBB" * 99}, struct(v=MONEY))), "too long"),
        (b"win a prize", "--plain-text FIELD"),
        (b"", "not JSON"),
        (b"\0\0", "too short"),
        (frame(3, b"\2a"), "schema 3 .* --schema-registry"),
        (frame(3, b'{"a": '), "not JSON: .*truncated"),
        (frame(3, b" " * (1 << 20)), "larger than the limit"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else value,
)
def test_a_bad_message_says_why(data, reason):
    with pytest.raises(BadInput, match=reason):
        decoder().value(data)


def test_plain_text_is_one_field_whatever_it_looks_like(server):
    read = decoder(registry_at(server.url), text_field="body").value
    for text in ("Grüße\nfrom here", '{"label": "a"}', "12", ""):
        assert read(text.encode()) == {"body": text}
    assert read(server.serializer("string")("hello")) == {"body": "hello"}
    with pytest.raises(BadInput, match="not valid UTF-8, at byte 2"):
        read(b"ab\xff")
    with pytest.raises(BadInput, match="larger than the limit"):
        read(b"a" * (2 << 20))


def test_a_label_may_be_a_bare_word_only_where_the_key_is_the_id():
    read = decoder(settings={"id_from_key": True}, is_labels=True, text_field="body").value
    labels = [read(data) for data in (b"spam\n", b'"spam"', b"1", b"true", dumps(LABEL))]
    assert labels == ["spam", "spam", 1, True, LABEL]
    for broken in (b'{"label": ', b"\xff\xfe", b"a\x01"):
        with pytest.raises(BadInput):
            read(broken)
    with pytest.raises(BadInput):
        decoder(is_labels=True).value(b"spam")


def test_every_spelling_of_a_key_names_the_same_event(server):
    read = decoder(registry_at(server.url), {"id_from_key": True}).key
    keys = [
        *(b"42", b'"42"', b'{"pk": 42}', b"Struct{pk=42}", dumps(connect({"pk": 42}))),
        frame(77, b'{"pk": 42}'),
        frame(server.register({"type": "integer"}, schemaType="JSON"), b"42"),
        server.serializer("long")(42),
        server.serializer(record_of("Key", pk="string"))({"pk": "42"}),
    ]
    ids = [*map(read, keys), decoder(integer_keys=True).key((42).to_bytes(8))]
    engine = Engine(GaussianNB(), id_from_key=True)
    assert {str(engine.assess({"v": 1}, key=id).id) for id in ids} == {"42"}
    assert read(b'{"b": 2, "a": 1}') == read(b'{"a":1,"b":2}') == '{"a":1,"b":2}'
    assert read(b"{3F2504E0-4F89}") == b"{3F2504E0-4F89}"
    with pytest.raises(BadInput, match="--integer-keys"):
        read((42).to_bytes(8))


OID, UUID = "596e275826f08b2730779e1f", "73ffd264-44b3-4c69-90e8-e7d1dfc035d4"
ROUTED = {"__dbz__physicalTableIdentifier": "db.shard1.orders"}


@pytest.mark.parametrize(
    ("key", "plain"),
    [
        ({"id": json.dumps({"$oid": OID})}, OID),
        ({"_id": {"$oid": OID}}, OID),
        ({"$oid": OID}, OID),
        (connect({"id": json.dumps({"$oid": OID})}), OID),
        (f'Struct{{id={{"$oid": "{OID}"}}}}', OID),
        ({"id": '{"$numberLong": "42"}'}, "42"),
        ({"id": '"abc"'}, "abc"),
        ({"id": '{"$binary": "c//SZESzTGmQ6OfR38A11A==", "$type": "04"}'}, UUID),
        ({"_id": {"$binary": {"base64": "c//SZESzTGmQ6OfR38A11A==", "subType": "04"}}}, UUID),
        ({"id": '{"$binary": "a2Fma2E=", "$type": "00"}'}, "kafka"),
        ({"id": '{"shop": 1, "order": {"$numberLong": "42"}}'}, {"shop": 1, "order": 42}),
        ({"id": 42} | ROUTED, "42"),
        ({"shop": 1, "order": 42} | ROUTED, {"shop": 1, "order": 42}),
        ("Struct{id=42,__dbz__physicalTableIdentifier=db.shard1.orders}", "42"),
        ("Struct{shop=1,order=42}", {"shop": 1, "order": 42}),
        ("Struct{shop=Tea, cake,order=007}", {"shop": "Tea, cake", "order": "007"}),
        ("Struct{token=YWI=}", "YWI="),
        ("Struct{query=a=b}", "a=b"),
        ({"ID": {"scale": 0, "value": "Kg=="}}, "42"),
    ],
    ids=str,
)
def test_a_connectors_key_is_the_same_id_as_its_plain_form(key, plain):
    read, engine = (
        decoder(settings={"id_from_key": True}).key,
        Engine(GaussianNB(), id_from_key=True),
    )

    def id_of(key):
        data = key.encode() if isinstance(key, str) else dumps(key)
        return str(engine.assess({"v": 1}, key=read(data)).id)

    assert id_of(key) == id_of(plain)
    assert isinstance(plain, dict) or id_of(key) == plain


def test_a_key_that_is_not_the_id_is_not_looked_into(server):
    key = frame(5, b"anything")
    assert decoder(registry_at(server.url)).key(key) == key
    assert server.asked == []
