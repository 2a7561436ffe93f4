"""A real Apache Kafka broker for the tests, the benchmarks and the demo."""

from .launch import Broker, NoBroker, start_broker
from .local import LocalBroker, free_port
from .three import ThreeBrokers

__all__ = ["Broker", "LocalBroker", "NoBroker", "ThreeBrokers", "free_port", "start_broker"]
