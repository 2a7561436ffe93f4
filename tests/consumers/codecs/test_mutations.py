"""Seeded damage to every form of message. Nothing but BadInput may come of it."""

import json
import random

import pytest

from streamnb import Engine, NaiveBayes
from streamnb.consumers.codecs.schemas import reader_for
from streamnb.consumers.decoding import SKIP
from streamnb.engine import encode_entry, encode_prediction
from streamnb.errors import BadInput
from tests.consumers.codecs import recorded
from tests.consumers.codecs.mock_registry import avro, frame
from tests.consumers.codecs.support import MONEY, change, connect, decoder, dumps, struct
from tests.consumers.codecs.test_avro import CHAIN, EVERYTHING

ROW = {"id": 1, "amount": "BOI=", "day": 3, "rate": {"scale": 1, "value": "fQ=="}, "label": "a"}
SCHEMA = struct(
    amount=MONEY,
    day={"type": "int32", "name": "io.debezium.time.Date"},
    rate={**struct(), "name": "io.debezium.data.VariableScaleDecimal"},
    all={"type": "array", "items": struct(v=MONEY)},
    by={"type": "map", "values": MONEY},
)
ENVELOPES = [
    connect(ROW | {"all": [{"v": "AQ=="}], "by": {"a": "AQ=="}}, SCHEMA),
    connect(change("u", ROW | {"label": None}, ROW), struct(before=SCHEMA, after=SCHEMA)),
    change("c", None, '{"_id": {"$oid": "ab"}, "n": {"$numberLong": "5"}}'),
    {"_id": {"$binary": {"base64": "AQ==", "subType": "00"}}, "n": {"$binary": "", "$type": "4"}},
    ROW | {"__op": "u", "__deleted": "false"},
]
POINT = {"x": 1.5, "tag": b"ab"}
VALUE = {"nothing": None, "flag": True, "small": 3, "large": -(2**40), "real": 0.1, "raw": b"r"}
VALUE |= {"text": "é", "kind": "B", "points": [POINT], "named": {"a": POINT, "b": None}}
MESSAGES = [
    frame(1, avro(EVERYTHING, VALUE)),
    frame(2, b"\2\2\2\0"),
    frame(3, dumps(ROW)),
    frame(4, recorded.message("payment prefix")[0][5:]),
    b"Struct{id=12}",
    b"Struct{a=1,b=x=y}",
    *map(dumps, ENVELOPES),
]
ODD = [None, True, -1, 10**400, 1e308, "", "u", "9" * 5000, [], [[]], {}, {"type": {}}, "\ud800"]


class Schemas:
    readers = (
        reader_for("1", "AVRO", {"": json.dumps(EVERYTHING)}),
        reader_for("2", "AVRO", {"": json.dumps(CHAIN)}),
        reader_for("3", "JSON", {}),
        reader_for("4", "PROTOBUF", recorded.PAYMENT_FILES),
    )

    def reader(self, number, subject):
        return self.readers[(number - 1) % 4]


def with_other_bytes(data, chance):
    start = chance.randrange(len(data) + 1)
    inserted = chance.choice([b"", b"\0", b"\xff" * 9, b"\xfe\xff\xff\x7f", chance.randbytes(1)])
    return data[:start] + inserted + data[start + chance.choice([0, 1, 1, 4, 9999]) :]


def with_another_value(value, chance):
    if not isinstance(value, dict | list) or not value or chance.random() < 0.1:
        return chance.choice(ODD)
    copy = value.copy()
    place = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    copy[place] = with_another_value(value[place], chance)
    if chance.random() < 0.05:
        del copy[place]
    return copy


@pytest.mark.parametrize("seed", range(3))
def test_damage_makes_a_record_or_a_reason(seed):
    chance, engine = random.Random(seed), Engine(NaiveBayes(), id_from_key=True)
    forms = [{}, {"is_labels": True}, {"text_field": "text"}]
    decoders = [decoder(Schemas(), {"id_from_key": True}, **form) for form in forms]
    read = refused = 0
    for _ in range(4000):
        if chance.random() < 0.5:
            data = dumps(with_another_value(chance.choice(ENVELOPES), chance))
        else:
            data = with_other_bytes(chance.choice(MESSAGES), chance)
        reader = chance.choice(decoders)
        try:
            is_key = chance.random() < 0.2
            record, key = ({"v": 1}, reader.key(data)) if is_key else (reader.value(data), b"k")
        except BadInput:
            refused += 1
            continue
        read += 1
        if record is not SKIP and (outcome := engine.assess(record, 0, key)).entry:
            encode_entry(outcome.entry)
            json.loads(encode_prediction(outcome, None))
    assert min(read, refused) > 500


@pytest.mark.parametrize("depth", [40, 400, 900, 100_000])
def test_depth_is_refused_in_every_place(depth):
    nested = b'{"a":' * depth + b"1" + b"}" * depth
    schema = b'{"type":"map","values":' * depth + b"{}" + b"}" * depth
    reader = decoder(settings={"id_from_key": True})
    for data in (
        b'{"schema":%s,"payload":%s}' % (schema, nested),
        dumps(change("c", None, nested.decode())),
    ):
        with pytest.raises(BadInput, match="limit"):
            reader.value(data)
