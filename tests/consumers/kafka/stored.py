"""Writes an app's topics as a fixture that every later version must open.

`python -m tests.consumers.kafka.stored` adds the fixture of the present format. Once a format is
released, its fixture is never written again.
"""

from pathlib import Path
from unittest import mock

import msgspec

from streamnb.consumers.kafka import transactions
from streamnb.consumers.kafka.state import parts
from streamnb.consumers.kafka.state.journal import Rollback
from streamnb.consumers.kafka.state.restore import restore
from streamnb.consumers.kafka.transactions import commit_state
from streamnb.engine.waiting import store
from streamnb.snapshot import to_bytes
from tests.consumers.kafka import judge
from tests.consumers.kafka.rig import APP, Rig, choices

FOLDER = Path(__file__).with_name("fixtures")


def facts_of(fold):
    stats = fold.engine.stats()
    return {
        "sizes": [stats[name] for name in ("version", "examples", "waiting", "early_labels")],
        "offsets": sorted([*partition, at.offset] for partition, at in fold.progress.items()),
        "scores": [p for n in range(5) for p in fold.engine.assess(judge.event(n)).scores],
    }


def lived_in():
    """An app with a start, late and early labels, a rollback, snapshots and split batches."""
    rig = Rig(2, 1, blueprint=choices(), keep_journal=True)
    for first in (0, 10, 20):
        rig.feed(6)
        for number in range(first, first + 10):
            rig.send(judge.event(number, id=number), partition=number % 2)
        for number in range(first + 5, first + 12):
            rig.send({"id": number, "label": judge.label_of(number)}, "labels")
        worker = rig.serve()
        if first == 0:
            earlier = to_bytes(worker.status.engine)
        elif first == 10:
            commit_state(rig.client, APP, Rollback("", earlier), "rollback")
    rig.feed(3)
    rig.start()
    rig.run()
    return rig


if __name__ == "__main__":
    with (
        mock.patch.object(parts, "PART_BYTES", 1000),
        mock.patch.object(transactions, "PIECE_BYTES", 500),
        mock.patch.object(store, "MEMORY_BYTES", 4000),
    ):
        rig = lived_in()
    fixture = {
        "journal_id": rig.cluster.topics[APP.journal[0]].id,
        "segments_id": rig.cluster.topics[APP.segments[0]].id,
        "facts": facts_of(restore(rig.client, APP)),
        "topics": {
            topic: [(message.offset, message.value) for message in rig.messages(topic)]
            for topic, _ in (APP.journal, APP.snapshots, APP.segments)
        },
    }
    FOLDER.mkdir(exist_ok=True)
    (FOLDER / f"format-{parts.FORMAT}.msgpack").write_bytes(msgspec.msgpack.encode(fixture))
