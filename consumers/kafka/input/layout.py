"""A look at an app's sources: which partitions there are, and where each of them ends."""

from typing import NamedTuple

from ..app import Stopped
from ..config import Config
from ..port import STABLE_END, Client, Interrupted, Partition, Topic, same_topic


class Layout(NamedTuple):
    topics: dict[str, Topic]
    ends: dict[Partition, int]
    journal_end: int
    absent: dict[str, str]  # the topics of labels that cannot be read, each with the reason


def partitions_of(topics: dict[str, Topic]) -> list[Partition]:
    return [(name, number) for name, topic in topics.items() for number in range(topic.partitions)]


def look(client: Client, config: Config, journal_id: str) -> Layout:
    """By fresh metadata. Only the journal and the inputs have to answer."""
    app = config.app
    topics = client.topics([app.journal[0], *config.sources])
    for name in (app.journal[0], *config.inputs):
        if name not in topics:
            raise Interrupted(f"there is no topic {name}")
    if not same_topic(topics.pop(app.journal[0]).id, journal_id):
        raise Stopped(f"topic {app.journal[0]} was deleted and created again: {app.rebuilding}")
    inputs = {name: topics[name] for name in config.inputs}
    ends = client.offsets([app.journal, *partitions_of(inputs)], STABLE_END)
    absent = {}
    for name in config.label_topics:
        if name not in topics:
            absent[name] = (
                f"there is no topic {name}: once it is created, it is read from its start"
            )
            continue
        try:
            ends |= client.offsets(partitions_of({name: topics[name]}), STABLE_END)
        except Interrupted as failure:
            absent[name] = f"topic {name} does not answer ({failure})"
            del topics[name]
    journal_end = ends.pop(app.journal)
    return Layout(topics, ends, journal_end, absent)
