"""A worker with no model: the same client, batches and transactions, copying input to output."""

import sys

from streamnb.consumers.kafka.clients import connect
from streamnb.consumers.kafka.clients.tuning import collect_less_often
from streamnb.consumers.kafka.port import Committed
from streamnb.consumers.kafka.worker import BATCH, POLL_SECONDS


def main(address: str, group: str, source: str, output: str, client_name: str) -> None:
    client = connect(address, client_name)
    collect_less_often()
    member, producer = client.member(group, [source]), client.producer(group)
    while not (assignment := member.assignment) or not assignment.partitions:
        member.poll(BATCH, POLL_SECONDS)
    member.read_from(dict.fromkeys(assignment.partitions, 0))
    while True:
        if polled := member.poll(BATCH, POLL_SECONDS):
            producer.begin()
            for messages in polled.values():
                producer.send_many(output, [m.key for m in messages], [m.value for m in messages])
            producer.flush()
            offsets = {p: Committed(messages[-1].offset + 1) for p, messages in polled.items()}
            producer.send_offsets(offsets, assignment.membership)
            producer.commit()


if __name__ == "__main__":
    main(*sys.argv[1:])
