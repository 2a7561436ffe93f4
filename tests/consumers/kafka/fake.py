"""An in-memory Kafka behind the port, with a clock that the test moves.

It keeps what the protocol depends on: transaction markers and the last stable offset, pending
group offsets, producer epochs, generations, sessions, and sends that wait in the producer.
"""

import itertools
import zlib
from dataclasses import dataclass, field

from streamnb.consumers.kafka import port
from streamnb.consumers.kafka.clients.batches import unopened
from streamnb.consumers.kafka.port import Assignment, Message, Topic

SESSION_SECONDS = 10
TRANSACTION_SECONDS = 20  # the timeout, and the broker's sweep that follows it
TOPIC_DEFAULTS = {
    "cleanup.policy": "delete",
    "retention.ms": "604800000",
    "retention.bytes": "-1",
    "max.message.bytes": "1048588",
    "min.insync.replicas": "1",
}


@dataclass(eq=False)
class Transaction:
    began: float
    state: str = "open"
    logs: list = field(default_factory=list)
    offsets: dict = field(default_factory=dict)


@dataclass(eq=False)
class Log:
    entries: list = field(default_factory=list)  # (message, transaction); a marker has no message
    start: int = 0
    open: dict = field(default_factory=dict)  # transaction -> its first offset
    unopened: list = field(default_factory=list)  # ranges: batches that are too large to open

    def stable_end(self):
        return min(self.open.values(), default=len(self.entries))

    def committed(self, start=0):
        """All that a reader has ever been able to see, deleted or not."""
        for message, transaction in self.entries[start : self.stable_end()]:
            if message and (transaction is None or transaction.state == "committed"):
                yield message


@dataclass
class Group:
    generation: int = 0
    members: list = field(default_factory=list)
    joined: list | None = None  # during a rebalance, those who have rejoined
    shares: dict = field(default_factory=dict)
    partitions: list = field(default_factory=list)
    offsets: dict = field(default_factory=dict)


class Cluster:
    def __init__(self):
        self.now = 0.0
        self.topics, self.configs, self.logs, self.groups = {}, {}, {}, {}
        self.producers = {}  # transactional id -> the producer that is not fenced
        self.ids = itertools.count(1)
        self.brokers, self.has_topic_ids = [1], True
        self.forbidden = set()  # settings that no topic may be given

    def client(self, hook=None):
        return FakeClient(self, hook or (lambda call: None))

    def advance(self, seconds):
        self.now += seconds
        for name, producer in list(self.producers.items()):
            if producer.transaction and self.now - producer.transaction.began > TRANSACTION_SECONDS:
                self.fence(name)
        for group in self.groups.values():
            for member in list(group.members):
                if self.now - member.heard > SESSION_SECONDS:
                    self.leave(group, member)

    def pending_offsets(self):
        transactions = [producer.transaction for producer in self.producers.values()]
        return {key for each in transactions if each for key in each.offsets}

    def add_partitions(self, name, count):
        self.topics[name] = self.topics[name]._replace(partitions=count)
        for number in range(count):
            self.logs.setdefault((name, number), Log())

    def delete_topic(self, name):
        for number in range(self.topics.pop(name).partitions):
            del self.logs[name, number]
            for group in self.groups.values():
                group.offsets.pop((name, number), None)

    def fence(self, transactional_id):
        if (producer := self.producers.pop(transactional_id, None)) and producer.transaction:
            self.finish(producer, "aborted")

    def finish(self, producer, state):
        transaction, producer.transaction = producer.transaction, None
        transaction.state = state
        for log in transaction.logs:
            del log.open[transaction]
            log.entries.append((None, transaction))
        if state == "committed":
            for (group, partition), offset in transaction.offsets.items():
                self.groups[group].offsets[partition] = offset

    def leave(self, group, member):
        if member in group.members:
            group.members.remove(member)
            group.joined = group.joined or []

    def rebalance(self, group):
        """Start a rebalance if partitions were added, and end one that everybody has joined."""
        topics = {topic for member in group.members for topic in member.topics}
        partitions = sorted(p for p in self.logs if p[0] in topics)
        if partitions != group.partitions:
            group.joined = group.joined or []
        if group.joined is not None and all(m in group.joined for m in group.members):
            group.generation += 1
            group.joined, group.partitions = None, partitions
            group.shares = {member: set() for member in group.members}
            for topic, number in partitions:
                takers = [member for member in group.members if topic in member.topics]
                group.shares[takers[number % len(takers)]].add((topic, number))


class FakeReader:
    def __init__(self, client, headers=False):
        self.cluster, self.hook, self.headers = client.cluster, client.hook, headers
        self.positions, self.paused = {}, set()

    def read_from(self, offsets):
        self.positions, self.paused = dict(offsets), set()

    def poll(self, limit, timeout):
        most = self.hook("poll")
        return self.fetch(limit if most is None else min(limit, most))

    def fetch(self, limit):
        polled = {}
        for partition, position in self.positions.items():
            log = self.cluster.logs.get(partition)
            if limit and log and partition not in self.paused:
                if not log.start <= position <= len(log.entries):
                    raise port.OutOfRange(f"{partition} has no offset {position}")
                polled[partition] = list(itertools.islice(self.opened(partition, position), limit))
                limit -= len(polled[partition])
        for partition, messages in polled.items():
            stable_end = self.cluster.logs[partition].stable_end()
            after = messages[-1].offset + 1 if messages else stable_end
            self.positions[partition] = max(self.positions[partition], after)
        return {p: messages for p, messages in polled.items() if messages}

    def opened(self, partition, position):
        log = self.cluster.logs[partition]
        for message in log.committed(position):
            batch = next((each for each in log.unopened if message.offset in each), None)
            if batch is None:
                yield message
            elif not isinstance(self, FakeMember):
                raise port.Refused(unopened(partition, batch, 256 << 20).unopened)
            elif message.offset == batch[-1]:
                yield unopened(partition, batch, 256 << 20)

    def position(self, partition):
        return self.positions[partition]

    def close(self):
        pass


class FakeMember(FakeReader):
    def __init__(self, client, name, topics, instance, apart):
        super().__init__(client)
        self.name, self.topics, self.instance, self.apart = name, topics, instance, apart
        self.group = self.cluster.groups.setdefault(name, Group())
        self.assignment, self.generation, self.replaced = None, -1, False

    def poll(self, limit, timeout):
        most = self.hook("poll")
        if self.replaced:
            raise port.Replaced(self.instance)
        self.heard = self.cluster.now
        # A real member hears of a rebalance only with its next heartbeat.
        if not self.hook("heartbeat"):
            self.heartbeat()
        return self.fetch(limit if most is None else min(limit, most))

    def heartbeat(self):
        group = self.group
        if self not in group.members:
            self.join()
        self.cluster.rebalance(group)
        if group.joined is not None:
            self.assignment, self.positions = None, {}
            group.joined.append(self)
            self.cluster.rebalance(group)
        if group.joined is None and self.generation != group.generation:
            self.generation, self.positions = group.generation, {}
            self.assignment = Assignment(frozenset(group.shares[self]), (self, self.generation))

    def join(self):
        group = self.group
        self.heard = self.cluster.now
        if any(other.apart != self.apart for other in group.members):
            raise port.Mismatched("the group has members of another kind")
        for index, other in enumerate(group.members):
            if self.instance and other.instance == self.instance:
                other.replaced = True
                group.members[index] = self
                group.shares[self] = group.shares.pop(other, set())
                return
        group.members.append(self)
        group.joined = group.joined or []

    def committed(self, partitions):
        self.hook("committed")
        while any((self.name, p) in self.cluster.pending_offsets() for p in partitions):
            if not self.hook("pending"):
                raise port.Interrupted("offsets are pending")
        return {p: self.group.offsets[p] for p in partitions if p in self.group.offsets}

    def pause(self, partitions):
        self.paused |= set(partitions)

    def resume(self, partitions):
        self.paused -= set(partitions)

    def close(self):
        if not self.instance:
            self.cluster.leave(self.group, self)


class FakeProducer:
    def __init__(self, client, transactional_id):
        self.cluster, self.hook, self.id = client.cluster, client.hook, transactional_id
        self.transaction, self.queue, self.failure = None, [], None
        if transactional_id:
            self.cluster.fence(transactional_id)
            self.cluster.producers[transactional_id] = self

    def check_epoch(self):
        if self.id and self.cluster.producers.get(self.id) is not self:
            raise port.Interrupted("the producer is fenced")

    def begin(self):
        self.hook("begin")
        self.check_epoch()
        assert self.transaction is None, "a transaction is already open"
        self.transaction = Transaction(self.cluster.now)

    def send(self, topic, key, value, headers=(), partition=None, timestamp=None):
        self.queue.append((topic, key, value, list(headers) or (), partition, timestamp))

    def send_many(self, topic, keys, values, headers=None):
        for key, value, own in zip(keys, values, headers or [()] * len(keys), strict=True):
            self.send(topic, key, value, own)

    def deliver(self):
        while self.queue:
            lost = self.hook("deliver")
            self.check_epoch()
            topic, key, value, headers, number, timestamp = self.queue.pop(0)
            size = len(key or b"") + len(value or b"") + sum(len(v) for _, v in headers)
            if lost or topic not in self.cluster.topics:
                self.failure = port.Interrupted("a message expired")
                continue
            if size > int(self.cluster.configs[topic]["max.message.bytes"]):
                self.failure = port.Refused(f"too large (sending {len(value)} bytes to {topic})")
                continue
            if number is None:
                number = zlib.crc32(key or b"") % self.cluster.topics[topic].partitions
            log, transaction = self.cluster.logs[topic, number], self.transaction
            if transaction and transaction not in log.open:
                log.open[transaction] = len(log.entries)
                transaction.logs.append(log)
            timestamp = timestamp or int(self.cluster.now * 1000)
            log.entries.append(
                (Message(len(log.entries), timestamp, key, value, headers), transaction)
            )

    def flush(self):
        self.deliver()
        if self.failure:
            raise self.failure

    def send_offsets(self, offsets, membership):
        self.hook("send_offsets")
        self.check_epoch()
        member, generation = membership
        if generation != -1:  # Kafka takes this value, which is "no member", unchecked
            if member.replaced:
                raise port.Interrupted("the member is fenced")
            if member not in member.group.members or generation != member.group.generation:
                raise port.Interrupted("the generation is over")
        self.transaction.offsets |= {(member.name, p): offset for p, offset in offsets.items()}
        self.hook("offsets_reply")

    def commit(self):
        self.deliver()  # like kafka-python's, it overlooks a message that expired
        self.hook("commit")
        self.check_epoch()
        self.cluster.finish(self, "committed")
        self.hook("commit_reply")

    def close(self):
        self.queue.clear()


class FakeClient:
    """`hook(call)` runs before each step that would reach the network, and may raise or stall."""

    def __init__(self, cluster, hook):
        self.cluster, self.hook = cluster, hook

    def reader(self, headers=False):
        return FakeReader(self, headers)

    def member(self, group, topics, instance=None, apart=False):
        return FakeMember(self, group, topics, instance, apart)

    def producer(self, transactional_id=None, size=0):
        self.hook("producer")
        return FakeProducer(self, transactional_id)

    def topics(self, names):
        self.hook("topics")
        found = {name: self.cluster.topics[name] for name in names if name in self.cluster.topics}
        if self.cluster.has_topic_ids:
            return found
        return {name: topic._replace(id=port.NO_ID) for name, topic in found.items()}

    def brokers(self):
        self.hook("brokers")
        return self.cluster.brokers

    def create_topic(self, name, partitions, config, copies=-1):
        self.hook("create_topic")
        if name not in self.cluster.topics:
            if copies > len(self.cluster.brokers) or self.cluster.forbidden & set(config):
                raise port.Unfit("the cluster allows no such topic")
            replicas = tuple(self.cluster.brokers[: max(1, copies)])
            self.cluster.topics[name] = Topic(f"{next(self.cluster.ids):032x}", 0, replicas)
            self.cluster.configs[name] = TOPIC_DEFAULTS | dict(config)
            self.cluster.add_partitions(name, partitions)

    def topic_config(self, name):
        self.hook("topic_config")
        return self.cluster.configs[name]

    def configure_topic(self, name, config):
        self.hook("configure_topic")
        if self.cluster.forbidden & set(config):
            raise port.Refused("the cluster allows no such setting")
        self.cluster.configs[name] |= config

    def offsets(self, partitions, at):
        self.hook("offsets")
        return {partition: self.offset(partition, at) for partition in partitions}

    def offset(self, partition, at):
        if (log := self.cluster.logs.get(partition)) is None:
            raise port.Interrupted(f"{partition} is unknown")
        if at < 0:
            return {port.START: log.start, port.END: len(log.entries)}.get(at, log.stable_end())
        later = (m.offset for m in log.committed(log.start) if m.timestamp >= at)
        return next(later, log.stable_end())

    def delete_before(self, partition, offset):
        self.hook("delete_before")
        log = self.cluster.logs[partition]
        log.start = max(log.start, offset)

    def close(self):
        pass
