"""Writes recorded.json: what Confluent's own serializers register and send.

pip install 'confluent-kafka[avro,json,protobuf]' grpcio-tools && python record.py
"""

import json
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from confluent_kafka import schema_registry as registry
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.schema_registry.confluent import meta_pb2
from confluent_kafka.schema_registry.confluent.type import decimal_pb2
from confluent_kafka.schema_registry.json_schema import JSONSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufSerializer
from confluent_kafka.serialization import SerializationContext
from google.protobuf import descriptor_pb2, json_format, wrappers_pb2
from google.type import date_pb2, latlng_pb2
from google.type import decimal_pb2 as google_decimal_pb2
from grpc_tools import protoc

HERE = Path(__file__).parent
PAYMENT = {
    "fees": {"7": 0.5, "2": 1.5},
    "id": 2**63 + 42,
    "amount": 12.5,
    "is_gift": True,
    "age": 0,
    "channel": "TILL",
    "label": "FRAUD",
    "tags": ["new", "night"],
    "lines": [{"item": "tea", "count": -2}, {}],
    "wallet": "w1",
    "merchant": {"name": "Café", "place": {"city": "Oslo", "at": {"latitude": 59.9}}},
    "from": {"city": "Rome"},
    "at": "2026-03-01T00:00:00.250Z",
    "took": "-90s",
    "visits": 0,
    "extra": {"a": [1.5, "b", None, {"c": False}], "d": 0},
    "detail": {"@type": "type.googleapis.com/shop.Place", "city": "Bern"},
    "due": {"year": 2026, "month": 3, "day": 31},
    "rate": {"value": "1.25e-1"},
    "tip": {"value": "/5w=", "precision": 3, "scale": 2},
}


def compiled():
    known = descriptor_pb2.FileDescriptorSet()
    for module in (descriptor_pb2, meta_pb2, decimal_pb2, date_pb2, latlng_pb2, google_decimal_pb2):
        known.file.add().ParseFromString(module.DESCRIPTOR.serialized_pb)
    for name in ("any", "duration", "struct", "timestamp", "wrappers"):
        module = import_module(f"google.protobuf.{name}_pb2")
        known.file.add().ParseFromString(module.DESCRIPTOR.serialized_pb)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "known").write_bytes(known.SerializeToString())
        options = [f"-I{HERE}", f"--descriptor_set_in={folder}/known", f"--python_out={folder}"]
        assert protoc.main(["protoc", *options, *map(str, HERE.glob("shop/*.proto"))]) == 0
        sys.path.insert(0, folder)
        sys.modules["confluent"] = import_module(meta_pb2.__package__)
        sys.modules["confluent.type"] = import_module(decimal_pb2.__package__)
        return import_module("shop.payment_pb2")


def main():
    shop, client = compiled(), registry.SchemaRegistryClient.new_client({"url": "mock://"})

    def protobuf(message):
        return lambda conf: ProtobufSerializer(type(message), client, conf), message

    def avro(schema, value):
        return lambda conf: AvroSerializer(client, json.dumps(schema), conf=conf), value

    def in_json(value):
        return lambda conf: JSONSerializer('{"title": "Any"}', client, conf=conf), value

    cases = {
        "payment": protobuf(json_format.ParseDict(PAYMENT, shop.Payment())),
        "blank": protobuf(shop.Payment()),
        "line": protobuf(shop.Payment.Line(item="tea")),
        "review": protobuf(shop.Review(label="FRAUD")),
        "chain": protobuf(shop.Chain()),
        "protobuf-word": protobuf(wrappers_pb2.StringValue(value="fraud")),
        "avro-word": avro("string", "fraud"),
        "json-word": in_json("fraud"),
        "protobuf.key": protobuf(shop.Review.Key(payment=42)),
        "avro.key": avro("long", 42),
        "bytes.key": avro("bytes", b"42"),
        "json.key": in_json({"payment": 42}),
    }
    places = {
        "prefix": registry.prefix_schema_id_serializer,
        "header": registry.header_schema_id_serializer,
    }
    messages = {}
    for topic, (serializer, value) in cases.items():
        for place, write_id in places.items():
            context = SerializationContext(topic, "key" if "." in topic else "value", [])
            data = serializer({"schema.id.serializer": write_id})(value, context)
            headers = {name: content.hex() for name, content in context.headers}
            messages[f"{topic} {place}"] = {"data": data.hex(), "headers": headers}
    schemas = []
    for subject in sorted(client.get_subjects()):
        found = client.get_latest_version(subject)
        ids = {"id": found.schema_id, "guid": found.guid, "version": found.version}
        schemas.append({"subject": subject, **ids, **found.schema.to_dict()})
    recorded = {"messages": messages, "schemas": schemas}
    (HERE / "recorded.json").write_text(json.dumps(recorded, indent=1) + "\n")


if __name__ == "__main__":
    main()
