"""Picks the first way to get a broker that this machine offers."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from .local import LocalBroker

IMAGE = "confluentinc/cp-kafka:7.9.0"
ADVICE = (
    "no Kafka broker is available: set STREAMNB_TEST_BROKER to host:port, start Docker, "
    "or install Java 17 and Maven (apt-get install default-jre-headless maven)"
)


class NoBroker(Exception):
    """This machine has no way to run a broker."""


@dataclass
class Broker:
    """A broker that something else runs, so it cannot be restarted."""

    address: str


@contextmanager
def start_broker(*, local: bool = False) -> Iterator[Broker | LocalBroker]:
    """Yield a running broker. With `local`, one that can be restarted and reconfigured."""
    if not local and (address := os.environ.get("STREAMNB_TEST_BROKER")):
        yield Broker(address)
    elif not local and _docker_runs():
        from testcontainers.community.kafka import KafkaContainer

        container = KafkaContainer(IMAGE).with_kraft()
        container.with_env("KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR", "1")
        container.with_env("KAFKA_TRANSACTION_STATE_LOG_MIN_ISR", "1")
        container.with_env("KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS", "0")
        with container:
            yield Broker(container.get_bootstrap_server())
    elif shutil.which("java") and shutil.which("mvn"):
        with LocalBroker() as broker:
            yield broker
    else:
        raise NoBroker(ADVICE)


def _docker_runs() -> bool:
    try:
        import docker
    except ImportError:
        return False
    try:
        return bool(docker.from_env(timeout=5).ping())
    except (docker.errors.DockerException, OSError):
        return False
