"""Notices a client that has lost every broker for good.

The last broker to shut down may answer that the cluster has none. librdkafka then drops all that it
knows, and may never bootstrap again. It says nothing of this, and only a new client helps.
"""

import math
import time
from typing import Any

from confluent_kafka import KafkaException

LOOK_SECONDS = 2.0
# Longer than a group's session, so that a new member loses nothing that the old one still had.
STRANDED_SECONDS = 12.0


def has_no_broker(client: Any, topic: str | None = None) -> bool:
    """A broker that is only slow gives a timeout instead."""
    try:
        client.list_topics(topic, timeout=0.05)
    except KafkaException as exception:
        return bool(exception.args[0].name() == "_TRANSPORT")
    return False


class Contact:
    """Since when a consumer has been without a broker."""

    def __init__(self) -> None:
        self.renew()

    def renew(self) -> None:
        self._looked_at, self._missed_at = time.monotonic(), math.inf

    def is_lost(self, consumer: Any, topic: str) -> bool:
        if time.monotonic() - self._looked_at < LOOK_SECONDS:
            return False
        if not has_no_broker(consumer, topic):
            self.renew()
            return False
        self._looked_at = time.monotonic()
        self._missed_at = min(self._missed_at, self._looked_at)
        return self._looked_at - self._missed_at > STRANDED_SECONDS
