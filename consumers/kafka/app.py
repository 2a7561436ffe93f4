"""An app's own topics: their names, and the settings that they need."""

import logging
import re
import time
from dataclasses import dataclass

from streamnb.errors import BadInput, StreamnbError, show

from .port import Client, Interrupted, Partition, Refused

log = logging.getLogger(__name__)

MESSAGE_BYTES = 1_000_000  # the most that a worker sends, and what both clients allow
UNEXPIRING = {"cleanup.policy": "delete", "retention.ms": "-1", "retention.bytes": "-1"}
# Pruning frees the disk a whole segment at a time.
SEGMENTS = {"segment.bytes": str(64 << 20)}
NAME = re.compile(r"[A-Za-z0-9._-]{1,200}")


class Stopped(StreamnbError):
    """Going on would lose or repeat something. The message names the cause and the way out."""


def check_name(name: str, option: str) -> None:
    if not NAME.fullmatch(name) or name in (".", ".."):
        raise BadInput(
            f"{option} {show(name)} is not a name for Kafka: use up to 200 letters, digits, "
            "dots, dashes and underscores"
        )


@dataclass(frozen=True)
class App:
    name: str  # also the consumer group's

    def __post_init__(self) -> None:
        check_name(self.name, "--app")

    @property
    def journal(self) -> Partition:
        return f"{self.name}-journal", 0

    @property
    def snapshots(self) -> Partition:
        return f"{self.name}-snapshots", 0

    @property
    def dead_letters(self) -> str:
        return f"{self.name}-dead-letters"

    @property
    def topics(self) -> dict[str, dict[str, str]]:
        """Each topic, with the settings that it is created with."""
        kept = UNEXPIRING | SEGMENTS
        return {self.journal[0]: kept, self.snapshots[0]: kept, self.dead_letters: {}}

    @property
    def rebuilding(self) -> str:
        """The way out when the state in Kafka is beyond repair."""
        return (
            f"to go on from an export, delete the topics {self.journal[0]} and "
            f"{self.snapshots[0]}, run `kafka-consumer-groups.sh --group {self.name} --all-topics "
            "--reset-offsets --to-current --execute`, and serve with --load"
        )


def create_missing(client: Client, wanted: dict[str, tuple[int, dict[str, str]]]) -> None:
    """`wanted` has the partitions and the settings of each topic."""
    existing = client.topics(wanted)
    missing = {name: shape for name, shape in wanted.items() if name not in existing}
    for name, shape in missing.items():
        try:
            client.create_topic(name, *shape)
        except Refused as refusal:
            commands = "; ".join(_command(name, *shape) for name, shape in missing.items())
            raise Stopped(f"cannot create topic {name} ({refusal}): run {commands}") from None
        log.info("created topic %s", name)
    for _ in range(20):  # brokers hear of a new topic a moment later
        if not missing or client.topics(missing).keys() == missing.keys():
            break
        time.sleep(0.05)


def _command(name: str, partitions: int, config: dict[str, str]) -> str:
    settings = "".join(f" --config {key}={value}" for key, value in config.items())
    return f"`kafka-topics.sh --create --topic {name} --partitions {partitions}{settings}`"


def check_topics(client: Client, app: App) -> None:
    """Stop if Kafka could delete, reorder or refuse a part of the state."""
    found = client.topics(app.topics)
    for name, created_with in app.topics.items():
        if name not in found:
            raise Interrupted(f"topic {name} is not known yet")
        if created_with and found[name].partitions != 1:
            raise Stopped(f"topic {name} has {found[name].partitions} partitions: it must have one")
        config = client.topic_config(name)
        needed = dict(UNEXPIRING) if created_with else {}
        if int(config["max.message.bytes"]) < MESSAGE_BYTES:
            needed["max.message.bytes"] = str(MESSAGE_BYTES)
        for key, value in needed.items():
            if config[key] != value:
                raise Stopped(
                    f"topic {name} has {key}={config[key]}, and needs {value}: run "
                    f"`kafka-configs.sh --alter --topic {name} --add-config {key}={value}`"
                )
