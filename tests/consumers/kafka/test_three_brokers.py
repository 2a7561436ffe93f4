"""`pytest -m chaos`: workers of both clients on three real brokers, one of which fails."""

import itertools
import json
import os
import re
import time
from contextlib import ExitStack, closing

import pytest
from kafka import KafkaAdminClient, TopicPartition

from streamnb.consumers.kafka.clients import CLIENTS
from tests.broker import ThreeBrokers
from tests.consumers.kafka import broker_faults as faults
from tests.consumers.kafka.live import Feed, LiveApp, labelled
from tests.consumers.kafka.support import eventually, new_topic

pytestmark = [pytest.mark.chaos, pytest.mark.broker, pytest.mark.timeout(3600)]

ROLES = ["journal", "group", "transactions"]
ROUND = [*itertools.product(["kill", "pause", "long pause"], ROLES), ("lost disk", "journal")]
IN_TURN = [("restart", id) for id in (1, 2, 3)]
RACES = [("kill", "group"), ("pause", "group"), ("long pause", "transactions"), ("pause", "group")]
# The fault, the broker's role or id, and whether the processors are kept busy meanwhile.
SCHEDULE = [
    *((*fault, False) for fault in 2 * (ROUND + IN_TURN)),
    *((*fault, True) for fault in RACES),
]
RESUME_SECONDS = 10
TOPICS = faults.STAMPED | {"min.insync.replicas": "2"}


def await_all_answered(feed):
    """Wait for the events sent so far."""
    app, events = feed.app, feed.sent

    def is_answered():
        assert [worker.poll() for worker in app.processes] == [None, None], "a worker gave up"
        return sum(int(message.key) < events for _, message in app.predictions) >= events

    eventually(is_answered, 180, 0.2)


def run(schedule, folder):
    """Returns the longest wait for a prediction, past Kafka's own outage."""
    with ExitStack() as stack:
        # A topic gets one copy by default, so the journal outlives a disk by the workers' doing.
        cluster = stack.enter_context(ThreeBrokers())
        apps = [
            stack.enter_context(LiveApp(cluster.address, client, folder, 6, 2, TOPICS, 3))
            for client in CLIENTS
        ]
        for app in apps:
            for named in (["--instance", "pod-0"], []):
                app.serve("--snapshot-every=20s", "--metrics-address=off", *named)
            app.watch_journal()
        feeds = [Feed(app, every=0.1) for app in apps]
        for app in apps:
            for worker in app.processes:
                app.await_log(worker, "serving 4 of 8")

        def await_workers():
            for feed in feeds:
                await_all_answered(feed)

        outages = []
        for (fault, role, is_busy), app in zip(schedule, itertools.cycle(apps)):
            # The races are confluent-kafka's.
            id = (
                faults.holder(cluster, apps[0] if is_busy else app, role) if role in ROLES else role
            )
            with faults.busy_processors(os.cpu_count() if is_busy else 0):
                outages.append(faults.strike(cluster, id, fault, await_workers))
                await_workers()
            print(time.strftime("%X", time.localtime(outages[-1].began)), fault, role, id)

        for feed in feeds:
            feed.end()
        delays = []
        for app, feed in zip(apps, feeds, strict=True):
            events, labels = feed.repeats()
            app.await_versions(2 * feed.sent + events + labels)
            app.await_predictions(feed.sent + events)
            app.await_all_serving(app.processes)
            delays.append(faults.delays(app, outages))
        print(f"{'seconds':<32}{'Kafka':>8}", *(f"{client:>16}" for client in CLIENTS))
        for step, outage, *waits in zip(schedule, outages, *delays, strict=True):
            name = "{} ({}){}".format(*step[:2], ", busy" * step[2])
            print(f"{name:<32}{outage.ended - outage.began:8.1f}", *(f"{s:16.1f}" for s in waits))
        for app, feed in zip(apps, feeds, strict=True):
            app.assert_all_agree(app.processes, feed.sent, feed.repeats())
        return max(map(max, delays))


@pytest.mark.parametrize("client", CLIENTS)
def test_a_state_with_one_copy_is_refused_until_the_printed_plan_has_run(client, tmp_path):
    with ThreeBrokers() as cluster, LiveApp(cluster.address, client, tmp_path) as app:
        for name, config in app.app.topics.items():
            new_topic(app.client, 1, config, name)
        refused = app.serve("--metrics-address=off")
        assert refused.wait(120) == 1
        moves = json.loads(re.search("save ({.*}) as", refused.log.read_text())[1])["partitions"]
        with closing(KafkaAdminClient(bootstrap_servers=cluster.address.split(","))) as admin:
            admin.alter_partition_reassignments(
                {TopicPartition(move["topic"], 0): move["replicas"] for move in moves}
            )
        names = [move["topic"] for move in moves]
        eventually(lambda: all(len(t.replicas) == 3 for t in app.client.topics(names).values()))
        faults.await_whole(cluster)
        app.serve("--metrics-address=off")
        app.feed(labelled(0, 10))
        app.await_predictions(10)
        assert [app.client.topic_config(name)["min.insync.replicas"] for name in names] == ["2"] * 2


def test_thirty_broker_faults(tmp_path):
    assert run(SCHEDULE, tmp_path) <= RESUME_SECONDS
