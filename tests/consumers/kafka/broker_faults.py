"""Faults of one broker in three, and how long Kafka and the workers each take to get over one."""

import signal
import subprocess
import sys
import threading
import time
from bisect import bisect
from contextlib import closing, contextmanager, suppress
from typing import NamedTuple

from confluent_kafka import KafkaException
from confluent_kafka.admin import AdminClient
from kafka import KafkaAdminClient
from kafka.errors import KafkaError

from tests.consumers.kafka import judge
from tests.consumers.kafka.support import eventually, read_all

# The brokers stamp events and predictions, so the test's own clients add nothing to a delay.
STAMPED = {"message.timestamp.type": "LogAppendTime"}
PAUSES = {"pause": 15, "long pause": 30}  # seconds
ENDING = ["PrepareCommit", "PrepareAbort"]


class Outage(NamedTuple):
    fault: str
    began: float
    ended: float  # when no partition and no transaction's end depended on the broker any more


def leaders(cluster, avoiding=None):
    """Each partition's metadata, from a broker that is not the one at fault. Empty if none came."""
    node = next(node for id, node in cluster.nodes.items() if id != avoiding)
    admin = AdminClient({"bootstrap.servers": node.address, "log_level": 0})
    with suppress(KafkaException):
        topics = admin.list_topics(timeout=1).topics.values()
        return {(topic.topic, n): p for topic in topics for n, p in topic.partitions.items()}
    return {}


def holder(cluster, app, role):
    """The id of the broker that has this role for the app."""
    partitions = eventually(lambda: leaders(cluster))
    if role == "journal":
        return partitions[app.app.journal].leader
    topic, key = {
        "group": ("__consumer_offsets", app.app.name),
        "transactions": ("__transaction_state", f"{app.app.name}:pod-0"),
    }[role]
    code = 0
    for letter in key:  # Java's String.hashCode
        code = (code * 31 + ord(letter)) % 2**32
    count = sum(name == topic for name, _ in partitions)
    return partitions[topic, min(code, 2**32 - code) % count].leader


def await_whole(cluster):
    def is_whole():
        partitions = leaders(cluster).values()
        return partitions and all(len(p.isrs) == len(p.replicas) for p in partitions)

    eventually(is_whole, 180, 0.5)


def is_ending_transactions(cluster, avoiding):
    """A coordinator waits 30 s for a broker that hangs, and readers wait for the coordinator."""
    others = {id: node.address for id, node in cluster.nodes.items() if id != avoiding}
    with (
        suppress(KafkaError),
        closing(KafkaAdminClient(bootstrap_servers=list(others.values()))) as admin,
    ):
        ending = admin.list_transactions(list(others), state_filters=ENDING)
        return any(ending.values())
    return True


def strike(cluster, id, fault, await_workers):
    """Returns once the broker is back and in sync. One that stopped stays away until the workers
    have done without it."""
    node, began = cluster.nodes[id], time.time()

    def is_left_out():
        partitions = leaders(cluster, id).values()
        return partitions and all(p.leader > 0 and id not in p.isrs for p in partitions)

    stop = signal.SIGTERM if fault == "restart" else signal.SIGKILL
    node.send_signal(signal.SIGSTOP if fault in PAUSES else stop)
    if fault in PAUSES:
        waking = threading.Timer(PAUSES[fault], node.send_signal, [signal.SIGCONT])
        waking.start()
    eventually(lambda: is_left_out() or (fault in PAUSES and not waking.is_alive()), every=0.25)
    eventually(lambda: not is_ending_transactions(cluster, id), every=0.25)
    outage = Outage(fault, began, time.time())
    if fault in PAUSES:
        waking.join()
    else:
        await_workers()
        node.stop()
        if fault == "lost disk":
            node.empty_disk()
        node.start()
    await_whole(cluster)
    return outage


@contextmanager
def busy_processors(count):
    spin = "import time\nend = time.time() + 120\nwhile time.time() < end: pass"
    spinners = [subprocess.Popen([sys.executable, "-c", spin]) for _ in range(count)]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


def delays(app, outages):
    """For each outage, the longest that an event waited for its prediction with Kafka at work."""
    arrived = {}
    for partition, messages in app.read_input():
        arrived |= {(*partition, m.offset): m.timestamp / 1000 for m in messages}
    beginnings, longest = [outage.began for outage in outages], [0.0] * len(outages)
    for prediction in read_all(app.client, app.output):
        at = prediction.timestamp / 1000
        if (index := bisect(beginnings, at) - 1) >= 0:
            since = max(arrived[judge.source_of(prediction)], outages[index].ended)
            longest[index] = max(longest[index], at - since)
    return longest
