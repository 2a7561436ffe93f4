"""Where a new app begins to read, and what of that its first model has learned already."""

import math
from collections.abc import Iterable
from typing import Any

import msgspec

from streamnb.engine import Engine, Entry

from ..config import Config
from ..port import STABLE_END, START, Client, same_topic
from ..state.journal import Beginning, History, Progress
from .layout import partitions_of

READ_UNTIL = "read until"


def as_extra(progress: Iterable[Progress]) -> dict[str, Any]:
    """For a snapshot's `extra`: how far its model has read each partition."""
    return {READ_UNTIL: [list(msgspec.structs.astuple(each)) for each in progress]}


def in_extra(extra: Any) -> list[Progress]:
    try:
        return msgspec.convert(extra[READ_UNTIL], list[Progress])
    except (LookupError, TypeError, msgspec.ValidationError):
        return []


def beginning_of(client: Client, config: Config, engine: Engine) -> Beginning:
    topics = client.topics(config.sources)
    partitions = partitions_of(topics)
    starts = {}
    if config.start != START:
        # The labels of events that wait in a loaded state may be older than the start.
        moved = [p for p in partitions if p[0] in config.inputs or not engine.stats()["waiting"]]
        starts = client.offsets(moved, config.start)

    read = config.blueprint.read_until()
    history = [
        History(each.topic, each.number, each.topic_id, each.offset, None)
        for each in read
        if each.topic in topics and same_topic(each.topic_id, topics[each.topic].id)
    ]
    # A model that came from a file, or from a copy of these topics, can only say until when.
    is_unrelated = read and not any(each.topic in topics for each in read)
    if not history and not is_unrelated and (time := engine.latest_time) > -math.inf:
        ends = client.offsets(partitions, STABLE_END)
        history = [History(*p, topics[p[0]].id, end, time) for p, end in ends.items()]
    progress = [Progress(*p, topics[p[0]].id, offset, None) for p, offset in starts.items()]
    return Beginning(list(config.inputs), progress, history)


def is_learned(history: History, entry: Entry, engine: Engine) -> bool:
    """For a record before the history's end."""
    if history.time is None:
        return True
    if entry.time is None or (entry.id is not None and engine.keeps(entry.id)):
        return False  # the engine knows a repeat by its id
    return entry.time < history.time or (entry.time == history.time and entry.id is None)
