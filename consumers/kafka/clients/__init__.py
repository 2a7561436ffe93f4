"""The two Kafka clients behind the port. Each is imported only when it is chosen."""

from collections.abc import Mapping
from importlib.util import find_spec
from typing import Any

from ..port import Client, Refused

CLIENTS = ("confluent-kafka", "kafka-python")


def default_client() -> str:
    return "confluent-kafka" if find_spec("confluent_kafka") else "kafka-python"


def connect(
    servers: str, client: str | None = None, settings: Mapping[str, Any] | None = None
) -> Client:
    """Make a client; it connects on first use.

    `settings` have librdkafka's dotted names. kafka-python gets each with underscores for dots,
    in those of its consumer, producer and admin client that know it. They override the tuning,
    and never the settings that the promise rests on.
    """
    if (client or default_client()) == "kafka-python":
        from .kafka_python import PythonClient

        return PythonClient(servers, settings or {})
    if not find_spec("confluent_kafka"):
        raise Refused("confluent-kafka is not installed: pip install 'streamnb[confluent]'")
    from .confluent import ConfluentClient

    return ConfluentClient(servers, settings or {})
