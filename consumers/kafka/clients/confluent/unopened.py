"""Where a batch ends that librdkafka cannot open. Its error says only where the batch begins."""

from bisect import bisect_left
from contextlib import closing
from typing import Any

import confluent_kafka as ck

from ...port import Interrupted, Partition
from ..tuning import ASK_SECONDS


def is_unopened(message: Any) -> bool:
    return bool(message.error()) and message.error().name() == "_BAD_COMPRESSION"


def batch_at(config: dict[str, Any], partition: Partition, first: int) -> range:
    """A read from any offset inside the batch fails alike, so its end is found by bisection."""
    probing = {name: value for name, value in config.items() if name != "group.instance.id"} | {
        "enable.partition.eof": True,
        "isolation.level": "read_uncommitted",
        # One batch, once.
        "max.partition.fetch.bytes": 1,
        "fetch.error.backoff.ms": 60_000,
        "queued.min.messages": 1,
    }

    def is_past(offset: int) -> bool:
        with closing(ck.Consumer(probing)) as probe:
            probe.assign([ck.TopicPartition(*partition, offset)])
            found: Any = probe.poll(4 * ASK_SECONDS)
        if found is not None and is_unopened(found):
            return bool(found.offset() != first)
        if found is None or (found.error() and found.error().name() != "_PARTITION_EOF"):
            raise Interrupted(f"offset {offset} of {partition[0]} could not be read")
        return True

    with closing(ck.Consumer(probing)) as probe:
        _, end = probe.get_watermark_offsets(ck.TopicPartition(*partition), ASK_SECONDS)
    return range(first, bisect_left(range(end), True, lo=first + 1, key=is_past))
