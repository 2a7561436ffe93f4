"""What the Kafka tests share."""

import time
import uuid
from contextlib import closing

from streamnb.consumers.kafka import port
from streamnb.consumers.kafka.ranges import read_range


def unique(prefix):
    return f"{prefix}-{uuid.uuid4().hex[:8]}"


def eventually(check, seconds=90, every=0.02):
    """Return the first true result of `check`. The deadline is for failures, so it is long."""
    deadline, failure = time.monotonic() + seconds, None
    while time.monotonic() < deadline:
        try:
            if result := check():
                return result
        except port.Interrupted as passing:
            failure = passing
        time.sleep(every)
    raise AssertionError(f"not within {seconds} s; last failure: {failure}")


def partitions_of(client, topic):
    return [(topic, number) for number in range(client.topics([topic])[topic].partitions)]


def new_topic(client, partitions=1, config=None, name=None):
    name = name or unique("topic")
    eventually(lambda: client.create_topic(name, partitions, config or {}) or True)
    eventually(lambda: client.offsets([(name, n) for n in range(partitions)], port.END))
    return name


def read_all(client, topic):
    """Every committed message of a topic, partition by partition."""
    partitions = partitions_of(client, topic)
    starts, ends = (client.offsets(partitions, at) for at in (port.START, port.STABLE_END))
    found = {partition: [] for partition in partitions}
    with closing(client.reader(headers=True)) as reader:
        for partition, messages in read_range(reader, starts, ends):
            found[partition] += messages
    return [message for messages in found.values() for message in messages]
