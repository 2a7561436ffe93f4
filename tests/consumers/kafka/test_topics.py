"""The app's topics get what the cluster can give them."""

import json
import re

import pytest

from streamnb.consumers.kafka.app import UNEXPIRING, App, Stopped, check_topics, create_missing
from tests.consumers.kafka.fake import Cluster

APP = App("a")


def prepared(cluster):
    create_missing(cluster.client(), {name: (1, config) for name, config in APP.topics.items()})
    check_topics(cluster.client(), APP.topics)
    return {
        (len(cluster.topics[name].replicas), cluster.configs[name]["min.insync.replicas"])
        for name in APP.topics
    }


@pytest.fixture
def cluster():
    cluster = Cluster()
    cluster.brokers = [4, 5, 6]
    return cluster


@pytest.mark.parametrize(
    ("brokers", "copies", "in_sync"), [(1, 1, "1"), (2, 2, "1"), (3, 3, "2"), (5, 3, "2")]
)
def test_copies_follow_the_brokers(cluster, brokers, copies, in_sync):
    cluster.brokers = list(range(brokers))
    assert prepared(cluster) == {(copies, in_sync)}
    assert "segment.bytes" in cluster.configs["a-journal"]


@pytest.mark.parametrize(
    ("forbidden", "in_sync"),
    [({"segment.bytes"}, "2"), ({"segment.bytes", "min.insync.replicas"}, "1")],
)
def test_a_forbidden_setting_is_done_without(cluster, forbidden, in_sync):
    cluster.forbidden = forbidden
    assert prepared(cluster) == {(3, in_sync)}
    assert cluster.configs["a-journal"].items() >= UNEXPIRING.items()


def test_the_printed_commands_ask_only_for_what_is_needed(cluster):
    cluster.forbidden = {"retention.ms"}
    with pytest.raises(Stopped, match=r"--config retention\.ms=-1") as stop:
        prepared(cluster)
    assert "segment.bytes" not in str(stop.value)


def test_existing_topics_come_to_keep_two_in_sync(cluster):
    for name, config in APP.topics.items():
        cluster.client().create_topic(name, 1, config, copies=3)
    assert prepared(cluster) == {(3, "2")}


def test_a_state_on_one_disk_of_three_is_refused_with_the_plan_that_mends_it(cluster):
    for name, config in APP.topics.items():
        cluster.client().create_topic(name, 1, config, copies=1)
    cluster.brokers = [2, 3, 4, 5]
    with pytest.raises(Stopped, match="only one copy of a-journal and a-snapshots") as stop:
        prepared(cluster)
    for move in json.loads(re.search("{.*}", str(stop.value))[0])["partitions"]:
        assert move["replicas"] == [4, 2, 3]
        name = move["topic"]
        cluster.topics[name] = cluster.topics[name]._replace(replicas=tuple(move["replicas"]))
    assert (3, "2") in prepared(cluster)
