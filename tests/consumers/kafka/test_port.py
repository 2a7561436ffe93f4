"""One contract for the two clients and the fake, so that the fake cannot drift from Kafka."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest
from confluent_kafka.admin import AdminClient

from streamnb.consumers.kafka import port
from streamnb.consumers.kafka.clients import CLIENTS, connect
from streamnb.consumers.kafka.port import Committed
from streamnb.consumers.kafka.ranges import read_range
from tests.consumers.kafka.fake import Cluster, FakeClient
from tests.consumers.kafka.support import eventually, new_topic, read_all, unique

NOW = int(time.time() * 1000)
REAL = [pytest.param(name, marks=pytest.mark.broker) for name in CLIENTS]


@pytest.fixture(scope="module", params=["fake", *REAL])
def client(request):
    if request.param == "fake":
        yield Cluster().client()
    else:
        address = request.getfixturevalue("broker").address
        with closing(connect(address, request.param, {"heartbeat.interval.ms": 100})) as client:
            yield client


@pytest.fixture
def keep():
    with ExitStack() as stack:
        yield lambda closable: stack.enter_context(closing(closable))


@pytest.fixture
def topic(client):
    return new_topic(client)


@pytest.fixture
def producer(client, keep):
    return lambda name=None: keep(eventually(lambda: client.producer(name)))


def values(messages):
    return [message.value for message in messages]


def send(producer, topic, *values):
    for value in values:
        producer.send(topic, None, value)
    producer.flush()


def share_out(*members):
    """Poll until each member has a partition of its own."""

    def settled():
        assert not any(member.poll(10, 0.02) for member in members), "read before a seek"
        owned = [m.assignment.partitions if m.assignment else frozenset() for m in members]
        return all(owned) and len(frozenset().union(*owned)) == sum(map(len, owned))

    eventually(settled)


def next_values(reader, partition):
    return values(eventually(lambda: reader.poll(10, 0.05))[partition])


def test_topics_are_created_once_and_described(client):
    name = new_topic(client, 3, {"retention.ms": "-1"})
    client.create_topic(name, 5, {})
    found = client.topics([name, unique("absent")])
    assert list(found) == [name]
    assert found[name].partitions == 3
    assert int(found[name].id, 16)
    assert list(found[name].replicas) == client.brokers()
    config = client.topic_config(name)
    assert (config["retention.ms"], config["cleanup.policy"]) == ("-1", "delete")
    client.configure_topic(name, {"min.insync.replicas": "2"})
    eventually(lambda: client.topic_config(name) == config | {"min.insync.replicas": "2"})


def test_a_topic_that_the_cluster_cannot_have_is_unfit(client):
    if isinstance(client, FakeClient):
        client.cluster.forbidden = {"forbidden"}
    for config, copies in [({}, 2), ({"forbidden": "1"}, 1)]:
        with pytest.raises(port.Unfit):
            client.create_topic(unique("topic"), 1, config, copies)


def test_a_message_arrives_whole(client, topic, producer):
    plain = producer()
    plain.send(topic, b"k", b"v", [("why", b"because")], timestamp=NOW)
    plain.send(topic, b"tombstone", None)
    plain.send_many(topic, [None, b"j"], [b"", b"w"])
    plain.flush()
    first, *rest = read_all(client, topic)
    assert first == port.Message(0, NOW, b"k", b"v", [("why", b"because")])
    assert [(m.key, m.value) for m in rest] == [(b"tombstone", None), (None, b""), (b"j", b"w")]


def test_a_member_gets_the_headers_of_each_message(client, topic, producer, keep):
    plain, partition = producer(), (topic, 0)
    headers = [[("a", b"1"), ("a", b"\xff"), ("empty", b"")], (), [("b", b"2")]]
    plain.send_many(topic, [None] * 3, [b"0", b"1", b"2"], headers)
    plain.flush()
    share_out(member := keep(client.member(unique("group"), [topic])))
    member.read_from({partition: 0})
    read = []
    eventually(lambda: read.extend(member.poll(10, 0.05).get(partition, ())) or len(read) == 3)
    assert [message.headers for message in read] == headers


def test_offsets_by_time_and_a_range(client, topic, producer, keep):
    plain, partition, epoch = producer(), (topic, 0), NOW
    for n in range(5):
        plain.send(topic, None, b"%d" % n, timestamp=epoch + 10 * n)
    plain.flush()
    start, end, late = (client.offsets([partition], epoch + ms) for ms in (5, 30, 99))
    assert (start, end, late) == ({partition: 1}, {partition: 3}, {partition: 5})
    read = read_range(keep(client.reader()), start, end)
    assert [value for _, messages in read for value in values(messages)] == [b"1", b"2"]


def test_an_open_transaction_holds_readers_back(client, topic, producer):
    writer, partition = producer(unique("id")), (topic, 0)
    writer.begin()
    send(writer, topic, b"open")
    send(producer(), topic, b"plain")
    assert client.offsets([partition], port.END) == {partition: 2}
    assert client.offsets([partition], port.STABLE_END) == {partition: 0}
    writer.commit()
    eventually(lambda: values(read_all(client, topic)) == [b"open", b"plain"])


def test_a_new_producer_aborts_and_fences_the_old(client, topic, producer, keep):
    name, partition = unique("id"), (topic, 0)
    old = producer(name)
    old.begin()
    send(old, topic, b"kept")
    old.commit()
    old.begin()
    send(old, topic, b"aborted")
    producer(name)
    with pytest.raises(port.Interrupted):
        old.commit()
    # The position passes the aborted message and both markers, which end the log.
    reader, seen = keep(client.reader()), []
    reader.read_from({partition: 0})
    eventually(
        lambda: (
            seen.extend(reader.poll(10, 0.05).get(partition, ())) or reader.position(partition) == 4
        )
    )
    assert values(seen) == [b"kept"]


def test_a_reader_can_go_back(client, topic, producer, keep):
    send(producer(), topic, b"0", b"1", b"2")
    reader, partition = keep(client.reader()), (topic, 0)
    for _ in range(100):  # a client that forgets its place on a thread of its own is seldom late
        reader.read_from({partition: 1})
        assert reader.position(partition) == 1
        assert next_values(reader, partition)[0] == b"1"


@pytest.mark.parametrize("offset", [1, 9])
def test_an_offset_outside_the_log_is_never_reset(client, topic, producer, keep, offset):
    send(producer(), topic, b"0", b"1", b"2")
    client.delete_before((topic, 0), 2)
    client.delete_before((topic, 0), 1)
    assert client.offsets([(topic, 0)], port.START) == {(topic, 0): 2}
    reader = keep(client.reader())
    reader.read_from({(topic, 0): offset})
    with pytest.raises(port.OutOfRange):
        eventually(lambda: reader.poll(10, 0.05))


def test_a_failed_send_fails_the_flush_with_its_size(client, producer):
    small = new_topic(client, config={"max.message.bytes": "1000"})
    writer = producer(unique("id"))
    writer.begin()
    with pytest.raises(port.Refused, match=f"5000 bytes to {small}"):
        send(writer, small, b"x" * 5000)


def test_a_member_reads_from_where_it_is_told_and_pauses(client, topic, producer, keep):
    plain, partition = producer(), (topic, 0)
    send(plain, topic, b"0", b"1")
    member = keep(client.member(unique("group"), [topic]))
    share_out(member)
    assert member.committed([partition]) == {}
    member.read_from({partition: 1})
    assert next_values(member, partition) == [b"1"]
    member.pause([partition])
    send(plain, topic, b"2")
    assert member.poll(10, 0.3) == {}
    member.resume([partition])
    assert next_values(member, partition) == [b"2"]
    member.pause([partition])
    member.read_from({partition: 0})
    assert next_values(member, partition)[0] == b"0"


def test_offsets_commit_with_the_transaction(client, topic, producer, keep, monkeypatch):
    for module in ("confluent", "kafka_python"):
        monkeypatch.setattr(f"streamnb.consumers.kafka.clients.{module}.consumers.ASK_SECONDS", 1.0)
    member, partition = keep(client.member(unique("group"), [topic])), (topic, 0)
    share_out(member)
    writer = producer(unique("id"))
    writer.begin()
    writer.send_offsets({partition: Committed(7, "note")}, member.assignment.membership)
    with pytest.raises(port.Interrupted):
        member.committed([partition])
    writer.commit()
    assert eventually(lambda: member.committed([partition])) == {partition: Committed(7, "note")}


def test_a_past_generation_cannot_commit_and_leaves_no_offsets(client, producer, keep):
    topic, group, name = new_topic(client, 2), unique("group"), unique("id")
    first = keep(client.member(group, [topic]))
    share_out(first)
    past = first.assignment
    first.read_from(dict.fromkeys(past.partitions, 0))
    share_out(first, keep(client.member(group, [topic])))
    writer = producer(name)
    writer.begin()
    with pytest.raises(port.Interrupted):
        writer.send_offsets({(topic, 0): Committed(5)}, past.membership)
    writer = producer(name)
    writer.begin()
    writer.send_offsets({(topic, 1): Committed(6)}, first.assignment.membership)
    writer.commit()
    assert eventually(lambda: first.committed(past.partitions)) == {(topic, 1): Committed(6)}


@pytest.mark.parametrize("name", ["fake", *REAL])
def test_a_newer_instance_replaces_the_older(name, request, keep):
    client = Cluster().client()
    if name != "fake":
        quick = {"session.timeout.ms": 2000, "heartbeat.interval.ms": 100}
        client = keep(connect(request.getfixturevalue("local_broker").address, name, quick))
    topic, group = new_topic(client), unique("group")
    older = keep(client.member(group, [topic], "pod-0"))
    share_out(older)
    membership = older.assignment.membership
    share_out(newer := keep(client.member(group, [topic], "pod-0")))
    writer = keep(eventually(lambda: client.producer(unique("id"))))
    writer.begin()
    with pytest.raises(port.Interrupted):
        writer.send_offsets({(topic, 0): Committed(1)}, membership)
    with pytest.raises(port.Replaced):
        eventually(lambda: older.poll(10, 0.05) or newer.poll(10, 0.05))
    share_out(newer)


@pytest.mark.parametrize("name", REAL)
@pytest.mark.parametrize("in_a_rebalance", [False, True])
def test_a_member_that_closes_is_not_waited_for(name, broker, keep, in_a_rebalance):
    patient = {"session.timeout.ms": 200_000, "heartbeat.interval.ms": 100}
    client = keep(connect(broker.address, name, patient))
    topic, group = new_topic(client, 3), unique("group")
    staying = keep(client.member(group, [topic]))
    with ThreadPoolExecutor() as pool, closing(client.member(group, [topic])) as last:
        with closing(client.member(group, [topic])) as first:
            share_out(staying, last, first)
        if in_a_rebalance:
            eventually(lambda: last.poll(10, 0.01) or last.assignment is None, every=0)
        else:
            eventually(lambda: share_out(staying, last) or len(owned_by(staying, last)) == 3)
        alone = pool.submit(
            eventually, lambda: staying.poll(10, 0.02) or len(owned_by(staying)) == 3
        )
    alone.result()


def owned_by(*members):
    return [p for member in members if member.assignment for p in member.assignment.partitions]


@pytest.mark.parametrize("apart", [False, True])
def test_a_group_takes_one_kind_of_member(client, topic, keep, apart):
    group = unique("group")
    share_out(keep(client.member(group, [topic], apart=apart)))
    other = keep(client.member(group, [topic], apart=not apart))
    with pytest.raises(port.Mismatched):
        eventually(lambda: other.poll(10, 0.05))


def test_a_missing_topic_holds_up_no_other(client, topic, producer, keep, request):
    deleted, plain, partition = new_topic(client), producer(), (topic, 0)
    share_out(member := keep(client.member(unique("group"), [topic, deleted, unique("absent")])))
    member.read_from({partition: 0, (deleted, 0): 0})
    if isinstance(client, FakeClient):
        client.cluster.delete_topic(deleted)
    else:
        admin = AdminClient({"bootstrap.servers": request.getfixturevalue("broker").address})
        admin.delete_topics([deleted])[deleted].result(60)
    deadline = time.monotonic() + 60
    while not member.assignment or member.assignment.partitions != {partition}:
        assert member.poll(10, 0.05) == {}
        assert time.monotonic() < deadline
    send(plain, topic, b"read")
    member.read_from({partition: 0})
    assert next_values(member, partition) == [b"read"]


@pytest.mark.parametrize("name", REAL)
def test_an_evicted_member_cannot_commit_and_joins_again(name, broker, keep):
    """kafka-python then has generation -1, which Kafka does not check: hence the captured copy."""
    slow = {"session.timeout.ms": 6000, "max.poll.interval.ms": 6000}
    client = keep(connect(broker.address, name, slow))
    topic, group = new_topic(client), unique("group")
    evicted = keep(client.member(group, [topic]))
    share_out(evicted)
    past = evicted.assignment
    with closing(client.member(group, [topic])) as heir:
        share_out(heir)
    writer = keep(eventually(lambda: client.producer(unique("id"))))
    writer.begin()
    with pytest.raises(port.Interrupted):
        writer.send_offsets({(topic, 0): Committed(1)}, past.membership)
    eventually(
        lambda: evicted.poll(10, 0.05) or (evicted.assignment and evicted.assignment is not past)
    )


@pytest.mark.parametrize("name", REAL)
def test_a_header_whose_name_is_not_utf8_stalls_nothing(name, broker, keep):
    class Latin(str):
        def encode(self, *_):
            return super().encode("latin-1")

    client = keep(connect(broker.address, name))
    topic = new_topic(client)
    writer = keep(keep(connect(broker.address, "kafka-python")).producer())
    writer.send(topic, b"k", b"odd", [(Latin("größe"), b"1")])
    send(writer, topic, b"next")
    read = read_range(keep(client.reader(headers=True)), {(topic, 0): 0}, {(topic, 0): 2})
    assert [value for _, messages in read for value in values(messages)] == [b"odd", b"next"]


@pytest.mark.parametrize("name", REAL)
def test_a_null_header_is_read_as_an_empty_one(name, broker, keep):
    client = keep(connect(broker.address, name))
    topic = new_topic(client)
    writer = keep(keep(connect(broker.address, "confluent-kafka")).producer())
    writer.send(topic, None, b"v", [("null", None)])
    writer.flush()
    assert read_all(client, topic)[0].headers == [("null", b"")]


@pytest.mark.broker
@pytest.mark.parametrize("names", [CLIENTS, CLIENTS[::-1]], ids=" then ".join)
def test_each_client_reads_the_others_offsets(names, broker, keep):
    first, second = (keep(connect(broker.address, name)) for name in names)
    topic, group = new_topic(first), unique("group")
    share_out(member := keep(first.member(group, [topic])))
    writer = keep(eventually(lambda: first.producer(unique("id"))))
    writer.begin()
    writer.send_offsets(offsets := {(topic, 0): Committed(7, "note")}, member.assignment.membership)
    writer.commit()
    onlooker = keep(second.member(group, []))
    assert eventually(lambda: onlooker.committed(list(offsets))) == offsets
