"""Seeded schedules of crashes, pauses, failures and rebalances, on the in-memory cluster.

A fault can strike at any call to Kafka. While one worker is paused inside a call, the rest of the
world runs on, nested in that call, so a schedule needs no threads and repeats exactly.
"""

import random

from streamnb.consumers.kafka import port
from streamnb.consumers.kafka.app import Stopped
from streamnb.consumers.kafka.restore import restore
from tests.consumers.kafka import judge
from tests.consumers.kafka.rig import APP, Rig

# Faults strike more often where the protocol is most delicate.
DELICATE = {"send_offsets": 6, "commit": 10, "commit_reply": 6, "deliver": 2, "delete_before": 8}


class Killed(BaseException):
    pass


class Process:
    def __init__(self, world, instance):
        self.world, self.instance = world, instance
        self.jobs, self.is_busy = [], False
        self.worker = world.rig.start(self.hook, self.jobs.append, instance=instance)

    def hook(self, call):
        world, chance = self.world, self.world.random
        if not world.risk:
            return None
        if call == "heartbeat":
            return chance.random() < 0.3
        if chance.random() < world.risk * DELICATE.get(call, 1):
            fault = chance.choice(["kill", "fail", "pause", "pause"])
            if fault == "kill":
                raise Killed
            if fault == "pause":
                world.run(chance.choice([3, 30, 60]), chance.choice([0.05, 0.4]))
            elif call == "deliver":
                return True
            else:
                raise port.Interrupted("the broker is away")
        return chance.choice([0, 1, 3, None, None]) if call == "poll" else None

    def act(self, action):
        self.is_busy = True
        try:
            action()
        except Killed:
            self.end()
        except Stopped as reason:
            if "newer worker" not in str(reason):
                raise
            self.end()
        self.is_busy = False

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


class World:
    def __init__(self, seed):
        self.random = chance = random.Random(seed)
        self.rig = Rig(
            chance.choice([1, 1, 2, 4]),
            chance.choice([0, 1, 2]),
            snapshot_seconds=chance.choice([1, 5, 60]),
        )
        self.risk = chance.choice([0.002, 0.006, 0.015])
        self.size = chance.choice([1, 2, 3])
        self.are_named = chance.random() < 0.3
        self.processes, self.unlabelled = [], []
        self.turns = 400

    def run(self, turns, pace):
        for _ in range(turns):
            if self.turns > 0:
                self.turns -= 1
                self.turn()
            self.rig.cluster.advance(self.random.random() * 2 * pace)

    def turn(self):
        chance, cluster = self.random, self.rig.cluster
        roll = chance.random()
        free = [process for process in self.processes if not process.is_busy]
        if roll < 0.25:
            self.feed()
        elif roll < 0.27 or (roll < 0.4 and len(free) < self.size):
            if len(self.processes) < 5:
                name = f"pod-{chance.randrange(self.size)}" if self.are_named else None
                self.processes.append(Process(self, name))
        elif roll > 0.98 and free:
            (process := chance.choice(free)).act(process.terminate)
        elif 0.977 < roll <= 0.98:
            cluster.add_partitions("in", cluster.topics["in"].partitions + 1)
        elif 0.97 < roll <= 0.977 and APP.name in cluster.groups:
            cluster.groups[APP.name].offsets.clear()  # as after a week without members
        for process in chance.sample(free, len(free)):
            if process in self.processes and not process.is_busy and chance.random() < 0.8:
                is_storing = process.jobs and chance.random() < 0.3
                process.act(process.store_snapshot if is_storing else process.worker.step)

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
            rig.send(judge.event(rig.events, id=rig.events), partition=partition)
            self.unlabelled.append(rig.events)
            rig.events += 1
        else:
            rig.feed(chance.randint(1, 3))

    def calm_down(self):
        """No more faults. All that was sent must now be taken in, in bounded time."""
        self.risk = 0
        for _ in range(150):
            if not self.processes:
                self.processes.append(Process(self, None))
            for process in list(self.processes):
                process.act(process.store_snapshot)
                process.act(process.worker.step)
            self.rig.cluster.advance(0.5)


def simulate(seed):
    world = World(seed)
    world.run(world.turns, 0.1)
    world.calm_down()
    engine = world.rig.verdict()
    assert restore(world.rig.client, APP).engine.digest() == engine.digest(), "a bad snapshot"
    return world
