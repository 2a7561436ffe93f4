"""A confluent-kafka client that knows no live broker, though a new one would find the cluster."""

import socket
from contextlib import closing

import confluent_kafka as ck
import pytest
from confluent_kafka.admin import AdminClient

from streamnb.consumers.kafka.clients import connect
from streamnb.consumers.kafka.clients.confluent import stranded
from tests.consumers.kafka.support import eventually, new_topic, unique

pytestmark = pytest.mark.broker


@pytest.fixture
def nowhere():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        yield {"bootstrap.servers": f"127.0.0.1:{unheard.getsockname()[1]}"}


@pytest.fixture
def client(broker, monkeypatch):
    monkeypatch.setattr(stranded, "LOOK_SECONDS", 0.1)
    monkeypatch.setattr(stranded, "STRANDED_SECONDS", 1.0)
    with closing(connect(broker.address, "confluent-kafka")) as connected:
        yield connected


@pytest.fixture
def strand_next(nowhere, monkeypatch):
    real, fates = ck.Consumer, [nowhere]
    return lambda: monkeypatch.setattr(
        ck, "Consumer", lambda config: real(config | (fates.pop() if fates else {}))
    )


def test_a_reader_goes_on_from_where_it_was(client, strand_next):
    topic = new_topic(client)
    with closing(client.producer()) as producer:
        for value in b"read", b"unread":
            producer.send(topic, None, value)
        producer.flush()
    strand_next()
    with closing(client.reader()) as reader:
        reader.read_from({(topic, 0): 1})
        polled = eventually(lambda: reader.poll(10, 0.05), 20)
    assert [message.value for message in polled[topic, 0]] == [b"unread"]


def test_a_member_joins_its_group(client, strand_next):
    topic = new_topic(client)
    strand_next()
    with closing(client.member(unique("group"), [topic])) as member:
        assignment = eventually(lambda: member.poll(10, 0.05) or member.assignment, 20)
    assert assignment.partitions == {(topic, 0)}


def test_questions_are_answered_again(client, nowhere):
    topic = new_topic(client)
    client._admin_client = AdminClient(nowhere)
    assert topic in eventually(lambda: client.topics([topic]), 30)
