"""What must not stop a worker, and that only the real clients can show."""

from contextlib import ExitStack, closing

import confluent_kafka as ck
import pytest

from streamnb.consumers.kafka import port
from streamnb.consumers.kafka.clients import CLIENTS, connect
from streamnb.consumers.kafka.clients.confluent.translation import translated
from tests.consumers.kafka.support import eventually, new_topic, read_all, unique

pytestmark = pytest.mark.broker

LIMIT = 2_000_000
SMALL = {"receive.message.max.bytes": LIMIT, "fetch.max.bytes": 1_100_000}


@pytest.fixture
def keep():
    with ExitStack() as stack:
        yield lambda closable: stack.enter_context(closing(closable))


@pytest.fixture(params=CLIENTS)
def client(request, broker, keep):
    return keep(connect(broker.address, request.param, {"heartbeat.interval.ms": 100}))


def joined(member, other_than=None):
    def is_assigned():
        assert not member.poll(10, 0.02)
        return member.assignment is not other_than and member.assignment and member.assignment[0]

    eventually(is_assigned)
    return member.assignment


@pytest.mark.parametrize("name", CLIENTS)
def test_a_member_that_its_own_joins_fence_joins_again(name, local_broker, keep):
    quick = {"session.timeout.ms": 2000, "heartbeat.interval.ms": 100}
    client = keep(connect(local_broker.address, name, quick))
    topic, group = new_topic(client), unique("group")
    member = keep(client.member(group, [topic], "pod-0"))
    after = joined(member)
    for _ in range(2):  # the second time, it waits for the stray join to lapse
        with closing(client.member(group, [topic], "pod-0")) as stray:
            joined(stray)
        after = joined(member, other_than=after)
    writer = keep(eventually(lambda: client.producer(unique("id"))))
    writer.begin()
    writer.send_offsets(offsets := {(topic, 0): port.Committed(1)}, after.membership)
    writer.commit()
    assert eventually(lambda: member.committed(list(offsets))) == offsets


def test_a_fence_amid_sends_is_an_interruption(client, keep):
    topic, name = new_topic(client, 4), unique("id")
    fenced = keep(eventually(lambda: client.producer(name)))
    fenced.begin()
    fenced.send(topic, None, b"first")
    fenced.flush()
    keep(client.producer(name))
    with pytest.raises(port.Interrupted):  # noqa: PT012
        fenced.send_many(topic, [b"%d" % n for n in range(500)], [b"v"] * 500)
        fenced.flush()


def test_a_fatal_error_under_a_delivery_callback_is_an_interruption():
    fatal = ck.KafkaException(ck.KafkaError(ck.KafkaError._FENCED, "fenced", fatal=True))
    with pytest.raises(port.Interrupted, match="fenced"), translated():
        raise SystemError("returned a result with an exception set") from fatal
    with pytest.raises(SystemError), translated():
        raise SystemError("anything else")


def test_batches_come_to_fit_a_small_topic(client):
    topic, name = new_topic(client, 2, {"max.message.bytes": "20000"}), unique("id")
    values = [b"%0169d" % n for n in range(3000)]

    def commit():
        with closing(client.producer(name)) as producer:
            producer.begin()
            producer.send_many(topic, [value[-1:] for value in values], values)
            producer.flush()
            producer.commit()
        return True

    eventually(commit)
    eventually(lambda: sorted(message.value for message in read_all(client, topic)) == values)


def write_batches(broker, topic, codec, *batches):
    settings = {"compression.type": codec, "linger.ms": 60_000, "batch.size": 10**9}
    producer = ck.Producer(
        {"bootstrap.servers": broker.address, "message.max.bytes": 10**9, **settings}
    )
    producer.list_topics(topic, 60)
    for batch in batches:
        for value in batch:
            producer.produce(topic, value, partition=0)
        assert producer.flush(60) == 0


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("confluent-kafka", "zstd"),
        *(("kafka-python", c) for c in ("zstd", "gzip", "lz4", "snappy")),
    ],
)
def test_a_batch_too_large_to_open_is_named_and_passed(name, codec, broker, keep):
    client = keep(connect(broker.address, name, SMALL))
    topic, large = new_topic(client), [b"x" * 100_000] * 37
    write_batches(broker, topic, codec, [b"a", b"b"], large, large, [b"y" * 100_000], large)
    partition, read = (topic, 0), []
    joined(member := keep(client.member(unique("group"), [topic])))
    member.read_from({partition: 0})

    def has_read(count):
        read.extend(member.poll(10, 0.05).get(partition, ()))
        return len(read) >= count

    eventually(lambda: has_read(6))
    member.pause([partition])
    member.resume([partition])
    write_batches(broker, topic, codec, [b"last"])
    eventually(lambda: has_read(7))
    assert [(m.offset, m.unopened and m.unopened.split(" are ")[0]) for m in read] == [
        (0, None),
        (1, None),
        (38, f"offsets 2 to 38 of {topic}[0]"),
        (75, f"offsets 39 to 75 of {topic}[0]"),
        (76, None),
        (113, f"offsets 77 to 113 of {topic}[0]"),
        (114, None),
    ]
    with pytest.raises(port.Refused, match=r"offsets 2 to 38 of .* -X receive\.message\.max"):
        read_all(client, topic)
    assert len(read_all(keep(connect(broker.address, name)), topic)) == 115


def test_the_group_protocol_is_not_left_to_a_default(broker, keep):
    client = keep(connect(broker.address, "confluent-kafka", {"group.protocol": "consumer"}))
    joined(keep(client.member(group := unique("group"), [new_topic(client)])))
    described = client._admin.describe_consumer_groups([group])[group].result(60)
    assert described.type == ck.ConsumerGroupType.CLASSIC


def test_a_topic_without_an_id_has_the_one_that_stands_for_none():
    from streamnb.consumers.kafka.clients.kafka_python import _described

    answer = {"name": "t", "partitions": [{"partition_index": 0, "replica_nodes": [3]}]}
    assert _described(answer) == port.Topic(port.NO_ID, 1, (3,))
    assert port.same_topic(port.NO_ID, "1" * 32)
    assert not port.same_topic("2" * 32, "1" * 32)
