"""Decoders as a worker has them, and messages as Kafka Connect writes them."""

import json

from streamnb.consumers import codecs
from streamnb.consumers.kafka.security import Properties
from streamnb.engine.settings import Settings


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


def registry_at(url, properties=(), **more):
    return codecs.Registry(Properties(properties).registry(url), **more)


def decoder(registry=None, settings=None, **more):
    chosen = Settings(**settings or {})
    return codecs.decoder(lambda: chosen, registry, **more)


def dumps(value):
    return json.dumps(value).encode()


def change(op, before=None, after=None):
    source = {"version": "3.0.0.Final", "connector": "postgresql", "table": "payments"}
    return {"before": before, "after": after, "source": source, "op": op, "ts_ms": 1}


def struct(**fields):
    return {"type": "struct", "fields": [{"field": name, **kind} for name, kind in fields.items()]}


def connect(payload, schema=None):
    return {"schema": schema or struct(), "payload": payload}


MONEY = {
    "type": "bytes",
    "name": "org.apache.kafka.connect.data.Decimal",
    "parameters": {"scale": "2"},
}
