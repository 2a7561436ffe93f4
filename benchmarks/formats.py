"""The cost of decoding one message in each form: `python -m benchmarks.formats`."""

import io
import json
import random
import time
from base64 import b64encode

import fastavro
from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory

from streamnb.consumers import codecs
from streamnb.consumers.kafka.security import Properties
from streamnb.engine import decode_record
from streamnb.engine.settings import Settings
from tests.consumers.codecs.mock_registry import MockRegistry, frame, record_of
from tests.consumers.codecs.support import change, connect, struct

MESSAGES, ROUNDS = 2000, 15


def rows(width: int) -> list[dict]:
    chance = random.Random(0)
    makers = [chance.random, lambda: chance.randrange(10**6), lambda: f"v{chance.randrange(99)}"]
    return [{f"field_{n}": makers[n % 3]() for n in range(width)} for _ in range(MESSAGES)]


def protobuf_class(kinds: dict[str, str], server: MockRegistry) -> tuple[int, type]:
    file = descriptor_pb2.FileDescriptorProto(name="row.proto")
    row = file.message_type.add(name="Row")
    types = {"double": "TYPE_DOUBLE", "long": "TYPE_INT32", "string": "TYPE_STRING"}
    for number, (name, kind) in enumerate(kinds.items(), 1):
        row.field.add(name=name, number=number, type=types[kind], label="LABEL_OPTIONAL")
    number = server.register(None, schemaType="PROTOBUF")
    server.schemas[-1]["schema"] = b64encode(file.SerializeToString()).decode()
    loaded = descriptor_pool.DescriptorPool().AddSerializedFile(file.SerializeToString())
    return number, message_factory.GetMessageClass(loaded.message_types_by_name["Row"])


def microseconds(width: int, server: MockRegistry) -> dict[str, float]:
    records, settings = rows(width), Settings()
    kinds = {name: ["double", "long", "string"][n % 3] for n, name in enumerate(records[0])}
    schema = record_of("Row", **{name: ["null", kind] for name, kind in kinds.items()})
    row = struct(**{name: {"type": kind, "optional": True} for name, kind in kinds.items()})
    parsed, registry = fastavro.parse_schema(schema), Properties().registry(server.url)
    read = codecs.decoder(lambda: settings, codecs.Registry(registry)).value

    def in_json(wrap):
        return [json.dumps(wrap(record)).encode() for record in records]

    plain, avro = in_json(dict), list(map(server.serializer(schema), records))
    number, row_class = protobuf_class(kinds, server)
    protobuf = [frame(number, b"\0" + row_class(**r).SerializeToString()) for r in records]
    cases = {
        "JSON, by the engine's parser alone": (decode_record, plain),
        "JSON": (read, plain),
        "Schema Registry's JSON": (read, [frame(1, data) for data in plain]),
        "Debezium's JSON": (read, in_json(lambda record: change("c", None, record))),
        "Connect's JSON, with its schema": (read, in_json(lambda record: connect(record, row))),
        "Avro": (read, avro),
        "Avro, by fastavro": (
            lambda data: fastavro.schemaless_reader(io.BytesIO(data[5:]), parsed),
            avro,
        ),
        "Protobuf": (read, protobuf),
        "Protobuf, by MessageToDict": (
            lambda data: json_format.MessageToDict(
                row_class.FromString(data[6:]), preserving_proto_field_name=True
            ),
            protobuf,
        ),
    }
    best = dict.fromkeys(cases, float("inf"))
    for name, (decode, messages) in cases.items():
        assert list(map(decode, messages)) == records, name
    for _ in range(ROUNDS):
        for name, (decode, messages) in cases.items():
            start = time.process_time()
            for message in messages:
                decode(message)
            best[name] = min(best[name], (time.process_time() - start) / MESSAGES * 1e6)
    return best


if __name__ == "__main__":
    with MockRegistry() as running:
        narrow, wide = microseconds(12, running), microseconds(120, running)
    print("| Form | µs, 12 fields | µs, 120 fields |\n|---|--:|--:|")
    for form in narrow:
        print(f"| {form} | {narrow[form]:.2f} | {wide[form]:.2f} |")
