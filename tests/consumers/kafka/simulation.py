"""Seeded schedules of crashes, pauses, failures and rebalances, on the in-memory cluster.

A fault can strike at any call to Kafka. Each worker runs in greenlets, so it can be paused inside a
call while the rest of the world runs on, and a schedule still repeats exactly.
"""

import random
import tempfile
from contextlib import nullcontext, suppress
from pathlib import Path
from unittest import mock

from greenlet import getcurrent, greenlet

from streamnb.consumers.decoding import Decoder
from streamnb.consumers.kafka import port
from streamnb.consumers.kafka import worker as serving
from streamnb.consumers.kafka.app import Stopped
from streamnb.consumers.kafka.state.journal import Batch, Configure
from streamnb.consumers.kafka.state.restore import restore
from streamnb.consumers.kafka.transactions import commit_state
from streamnb.engine import Engine, decode_record, encode_entry
from streamnb.engine.waiting import store
from streamnb.errors import StoreDamaged
from streamnb.models import GaussianNB
from tests.consumers.kafka import judge
from tests.consumers.kafka.folders import mistreat
from tests.consumers.kafka.older import as_older
from tests.consumers.kafka.rig import APP, Rig, choices

# Faults strike more often where the protocol is most delicate.
DELICATE = {
    "send_offsets": 6,
    "offsets_reply": 30,
    "commit": 4,
    "commit_reply": 6,
    "deliver": 2,
    "delete_before": 8,
}


class Killed(BaseException):
    pass


class Strand:
    """A thread of a worker, which can be paused inside a call to Kafka."""

    def __init__(self, process):
        self.process, self.call, self.wakes_at = process, None, 0

    def go(self, action):
        """Start the action, or go on with the one that is paused."""
        process = self.process
        if not self.call:
            self.call, self.wakes_at = greenlet(action), 0
            self.call.strand = self
        if process.world.rig.cluster.now < self.wakes_at or process not in process.world.processes:
            return
        try:
            with as_older() if process.is_older else nullcontext():
                self.call.switch()
        except Killed:
            process.end()
        except Stopped as reason:
            if "newer worker" not in str(reason) and not (
                process.is_older and "upgrade streamnb" in str(reason)
            ):
                raise
            process.end()


class Process:
    def __init__(self, world, instance):
        self.world, self.jobs, self.is_ending = world, [], False
        # Around an upgrade, both releases are started for a while.
        self.is_older = world.turns + world.random.randrange(50) < world.upgrade_at
        self.loop, self.background = Strand(self), Strand(self)
        self.folder = world.take_folder()
        self.worker = world.rig.start(
            self.hook, self.jobs.append, instance=instance, state_dir=self.folder
        )

    def hook(self, call):
        world, chance = self.world, self.world.random
        if not world.risk:
            return None
        if call == "heartbeat":
            return chance.random() < 0.3
        if call == "pending":
            self.pause(0.1)
            return chance.random() < 0.99
        if chance.random() < world.risk * DELICATE.get(call, 1):
            fault = chance.choice(["kill", "fail", "pause", "pause", "pause"])
            if fault == "kill":
                raise Killed
            if fault == "pause":
                self.pause(chance.choice([0.3, 3, 12, 15, 25]))
            elif call == "deliver":
                return True
            else:
                raise port.Interrupted("the broker is away")
        if call == "poll":  # how many messages have arrived by now
            return 0 if chance.random() < world.lag else chance.choice([1, 3, None, None])
        return None

    def pause(self, seconds):
        getcurrent().strand.wakes_at = self.world.rig.cluster.now + seconds
        getcurrent().parent.switch()

    def turn(self):
        self.loop.go(self.worker.step)
        is_storing = self.jobs and not self.is_ending and self.world.random.random() < 0.3
        if self.background.call or is_storing:
            self.background.go(self.store_snapshot)

    def store_snapshot(self):
        while self.jobs:
            self.jobs.pop()()

    def terminate(self):
        self.store_snapshot()
        self.worker.finish()
        self.store_snapshot()
        self.worker.close()
        self.end()

    def end(self):
        self.world.processes.remove(self)
        self.world.rig.kill(self.worker)
        self.world.free_folders.append(self.folder)


class World:
    def __init__(self, seed, disk=None):
        self.disk, self.free_folders = disk, []
        self.random = chance = random.Random(seed)
        # With one partition and nothing else, every prediction must equal a replay's.
        self.is_plain = chance.random() < 0.4
        shape = (1, 0) if self.is_plain else (chance.choice([1, 2, 4]), chance.choice([0, 1, 2]))
        self.rig = Rig(*shape, snapshot_seconds=chance.choice([1, 5, 60]))
        self.risk = chance.choice([0.002, 0.004, 0.01])
        self.lag = chance.choice([0.1, 0.6])
        self.size = chance.choice([1, 2, 3])
        self.are_named = chance.random() < 0.3
        self.processes, self.unlabelled = [], []
        self.turns, self.upgrade_at = 0, 0 if self.is_plain else chance.choice([0, 0, 200])
        # With a short wait and a default label, what is learned depends on when labels are held.
        self.expires, self.are_labels_readable = shape[1] and chance.random() < 0.3, True
        if self.expires:
            self.rig.config["blueprint"] = choices(label_wait=20, default_label="a")
        self.rig.config["decoders"] = lambda topic: (
            Decoder(self.decode_label) if topic == "labels" else Decoder()
        )

    def take_folder(self):
        """A new one, or one that a worker has left, as it may be found."""
        if self.disk is None:
            return None
        if not self.free_folders:
            return tempfile.mkdtemp(dir=self.disk)
        folder = self.free_folders.pop(self.random.randrange(len(self.free_folders)))
        mistreat(Path(folder), self.random)
        return folder

    def decode_label(self, value, headers):
        if not self.are_labels_readable:
            raise port.Interrupted("the registry is away")
        return decode_record(value)

    def run(self):
        for self.turns in range(400):
            self.turn()
            self.rig.cluster.advance(self.random.random() * 0.6)

    def turn(self):
        chance, cluster = self.random, self.rig.cluster
        roll = chance.random()
        free = [process for process in self.processes if not process.loop.call]
        if roll < 0.25:
            self.feed()
        elif roll < 0.27 or (roll < 0.4 and len(free) < self.size):
            if len(self.processes) < 5:
                name = f"pod-{chance.randrange(self.size)}" if self.are_named else None
                self.processes.append(Process(self, name))
        elif roll > 0.98 and free:
            if not (process := chance.choice(free)).background.call:
                process.is_ending = True
                process.loop.go(process.terminate)
        elif 0.977 < roll <= 0.98 and not self.is_plain:
            cluster.add_partitions("in", cluster.topics["in"].partitions + 1)
        elif 0.97 < roll <= 0.977 and APP.name in cluster.groups:
            cluster.groups[APP.name].offsets.clear()  # as after a week without members
        elif 0.96 < roll <= 0.97 and not self.is_plain and self.rig.messages("out"):
            self.intrude()
        elif 0.95 < roll <= 0.96 and not self.is_plain and self.rig.messages("out"):
            change = Configure(
                {"label_wait": chance.uniform(10, 30) * (1 if self.expires else 1e4)}
            )
            commit_state(self.rig.client, APP, change, "outsider")
        elif 0.93 < roll <= 0.95:
            self.are_labels_readable = not self.are_labels_readable
        for process in chance.sample(self.processes, len(self.processes)):
            if chance.random() < 0.8:
                process.turn()

    def feed(self):
        rig, chance = self.rig, self.random
        partition = chance.randrange(rig.cluster.topics["in"].partitions)
        roll = chance.random()
        if roll < 0.05:
            rig.send(b"{broken", partition=partition)
        elif roll < 0.1:
            rig.send(None, partition=partition, answered=False)
        elif roll < 0.4 and self.unlabelled:
            number = self.unlabelled.pop(chance.randrange(len(self.unlabelled)))
            partition = chance.randrange(rig.cluster.topics["labels"].partitions)
            rig.send({"id": number, "label": judge.label_of(number)}, "labels", partition)
            rig.labels += 1
        elif roll < 0.7 and rig.config["labels"]:
            is_misdated = chance.random() < 0.1
            for _ in range(6 if is_misdated else 1):
                event = judge.event(rig.events, id=rig.events)
                rig.send(event, partition=partition, timestamp=is_misdated * 4 * 10**12)
                self.unlabelled.append(rig.events)
                rig.events += 1
        else:
            rig.feed(chance.randint(1, 3))

    def intrude(self):
        """A change that comes from outside the group, as a rollback does."""
        outcome = Engine(GaussianNB()).assess(judge.event(self.rig.labels, label="a"))
        commit_state(self.rig.client, APP, Batch([], [encode_entry(outcome.entry)]), "outsider")
        self.rig.labels += 1

    def has_met_damage(self):
        """Damage shows only once it is read, and a digest reads everything."""
        for worker in self.rig.workers:
            with suppress(StoreDamaged):
                worker.fold.engine.digest()
        return any(worker.store.damage for worker in self.rig.workers)

    def calm_down(self):
        """No more faults. All that was sent must now be taken in, in bounded time."""
        self.risk, self.are_labels_readable = 0, True
        for _ in range(160):
            if all(process.is_older for process in self.processes):
                self.processes.append(Process(self, None))
            for process in list(self.processes):
                process.turn()
            self.rig.cluster.advance(0.5)


def simulate_on_disk(seed):
    """With so little memory that nearly every event is on disk."""
    with (
        tempfile.TemporaryDirectory() as disk,
        mock.patch.object(store, "MEMORY_BYTES", [0, 400, 2000][seed % 3]),
    ):
        return simulate(seed, disk)


def simulate(seed, disk=None):
    world = World(seed, disk)
    # In every other schedule, each batch is scored while the one before it commits.
    with mock.patch.object(serving, "BACKLOG", 1 if seed % 2 else serving.BACKLOG):
        world.run()
        world.calm_down()
    if world.has_met_damage():
        world.calm_down()
    engine = world.rig.verdict(world.expires)
    assert engine.broken_labels != "unread", "labels still wait"
    if world.is_plain:
        judge.assert_same_as_replay(world.rig.messages("out"), world.rig.messages("in"))
    assert restore(world.rig.client, APP).engine.digest() == engine.digest(), "a bad snapshot"
    if world.rig.messages(APP.snapshots[0]):
        world.rig.damage_newest_snapshot()
        assert restore(world.rig.client, APP).engine.digest() == engine.digest(), "no fallback"
    return world
