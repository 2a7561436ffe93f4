"""An app's own topics: their names, and the settings that they need."""

import itertools
import json
import logging
import re
import time
from contextlib import suppress
from dataclasses import dataclass

from streamnb.errors import BadInput, StreamnbError, show

from .port import Client, Interrupted, Partition, Refused, Topic, Unfit

log = logging.getLogger(__name__)

MESSAGE_BYTES = 1_000_000  # the most that a worker sends, and what both clients allow
UNEXPIRING = {"cleanup.policy": "delete", "retention.ms": "-1", "retention.bytes": "-1"}
# Pruning frees the disk a whole segment at a time.
SEGMENTS = {"segment.bytes": str(64 << 20)}
COPIES = 3
IN_SYNC = {"min.insync.replicas": "2"}  # so that no one disk ever holds all of a commit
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
    def segments(self) -> Partition:
        """Not among `topics`, since only an app whose events outgrow memory ever has it."""
        return f"{self.name}-segments", 0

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
            _create(client, name, *shape)
        except Refused as refusal:
            commands = "; ".join(_command(name, *shape) for name, shape in missing.items())
            raise Stopped(f"cannot create topic {name} ({refusal}): run {commands}") from None
        log.info("created topic %s", name)
    for _ in range(20):  # brokers hear of a new topic a moment later
        if not missing or client.topics(missing).keys() == missing.keys():
            break
        time.sleep(0.05)


def _create(client: Client, name: str, partitions: int, config: dict[str, str]) -> None:
    """With the most copies and settings that the cluster allows.

    It is asked by trying: its list of brokers lacks one that is down, and its rules are not shown.
    """
    needed = {key: value for key, value in config.items() if key not in SEGMENTS}
    attempts = [
        *itertools.product([config | IN_SYNC, needed | IN_SYNC, config, needed], [COPIES]),
        *itertools.product([config, needed], [2]),
        (config, -1),
    ]
    for settings, copies in attempts:
        with suppress(Unfit):
            return client.create_topic(name, partitions, settings, copies)
    return client.create_topic(name, partitions, needed)


def _command(name: str, partitions: int, config: dict[str, str]) -> str:
    settings = "".join(
        f" --config {key}={value}" for key, value in config.items() if key not in SEGMENTS
    )
    return f"`kafka-topics.sh --create --topic {name} --partitions {partitions}{settings}`"


def prepare_segments(client: Client, app: App) -> str:
    """Create and check that topic, and give its id."""
    name, settings = app.segments[0], UNEXPIRING | SEGMENTS
    create_missing(client, {name: (1, settings)})
    return check_topics(client, {name: settings})[name].id


def check_topics(client: Client, topics: dict[str, dict[str, str]]) -> dict[str, Topic]:
    """Stop if Kafka could delete, reorder or refuse a part of the state."""
    found = client.topics(topics)
    for name, created_with in topics.items():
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
        if len(found[name].replicas) >= COPIES and config.get("min.insync.replicas") == "1":
            _keep_two_in_sync(client, name)
    _check_copies(client, {name: found[name] for name, settings in topics.items() if settings})
    return found


def _check_copies(client: Client, topics: dict[str, Topic]) -> None:
    """Adding copies takes rights over the whole cluster, so it is left to an operator."""
    lone = {name: topic.replicas for name, topic in topics.items() if len(topic.replicas) == 1}
    if not lone or len(brokers := client.brokers()) < COPIES:
        return
    moves = [
        {"topic": name, "partition": 0, "replicas": list(dict.fromkeys([*held, *brokers]))[:COPIES]}
        for name, held in lone.items()
    ]
    plan = json.dumps({"version": 1, "partitions": moves})
    raise Stopped(
        f"there is only one copy of {' and '.join(lone)} on a cluster of {len(brokers)} brokers, "
        f"so one lost disk would lose the model: save {plan} as "
        "copies.json, and run "
        "`kafka-reassign-partitions.sh --execute --reassignment-json-file copies.json`"
    )


def _keep_two_in_sync(client: Client, name: str) -> None:
    try:
        client.configure_topic(name, IN_SYNC)
        log.info("set min.insync.replicas=2 on topic %s", name)
    except Refused:
        log.warning(
            "topic %s takes a commit that only one disk holds, and this user may not change that: "
            "run `kafka-configs.sh --alter --topic %s --add-config min.insync.replicas=2`",
            name,
            name,
        )
