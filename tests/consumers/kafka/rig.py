"""Real workers on the in-memory cluster, stepped by the test."""

import json
from unittest import mock

from click.testing import CliRunner

from streamnb.consumers.cli import main
from streamnb.consumers.cli.options import cluster
from streamnb.consumers.cli.options.choices import Choices
from streamnb.consumers.cli.options.engine import EngineOptions
from streamnb.consumers.kafka.app import App
from streamnb.consumers.kafka.config import Config
from streamnb.consumers.kafka.worker import Worker
from tests.consumers.kafka import judge
from tests.consumers.kafka.fake import Cluster

APP = App("app")


def choices(model="gaussian", load=None, model_settings=None, **settings):
    return Choices(EngineOptions(model, load, model_settings or {}, settings))


def run(rig, name, *arguments, status=0):
    """Runs a command against the rig's cluster, and gives all that it printed."""
    named = ["--bootstrap-servers", "fake", *(["--app", "app"] if name != "replay" else [])]
    with mock.patch.object(cluster.Cluster, "connect", return_value=rig.client):
        result = CliRunner().invoke(main, [name, *named, *map(str, arguments)])
    assert result.exit_code == status, (result.output, result.exception)
    return result.output


class Rig:
    def __init__(self, partitions=1, labels=0, **config):
        self.cluster = Cluster()
        self.client = self.cluster.client()
        self.client.create_topic("in", partitions, {})
        if labels:
            self.client.create_topic("labels", labels, {})
        self.config = {"blueprint": choices(), "labels": "labels" if labels else None, **config}
        self.workers = []
        self.answerable = []  # the positions that need a prediction or a dead letter
        self.events = self.labels = 0

    def start(self, hook=None, background=lambda job: job(), **config):
        given = {"app": APP, "input": "in", "output": "out"} | self.config | config
        for one, several in (("input", "inputs"), ("labels", "labels")):
            names = given.pop(one)
            given[several] = tuple(names.split(",")) if names else ()
        config = Config(**given)
        client = self.cluster.client(hook)
        worker = Worker(client, config, clock=lambda: self.cluster.now, background=background)
        self.workers.append(worker)
        return worker

    def stop(self, worker):
        worker.finish()
        worker.close()
        self.workers.remove(worker)

    def kill(self, worker):
        worker.store.release()  # as the system would
        self.workers.remove(worker)

    def run(self, seconds=3.0):
        for _ in range(round(seconds / 0.25)):
            for worker in list(self.workers):
                worker.step()
            self.cluster.advance(0.25)

    def serve(self, **config):
        """Start a worker, let it take in all that there is, and stop it."""
        worker = self.start(**config)
        self.run()
        self.stop(worker)
        return worker

    def send(
        self, value, topic="in", partition=0, key=None, timestamp=None, answered=None, headers=()
    ):
        if topic == "in" if answered is None else answered:
            offset = len(self.cluster.logs[topic, partition].entries)
            self.answerable.append((topic, partition, offset))
        producer = self.client.producer()
        data = json.dumps(value).encode() if isinstance(value, dict) else value
        producer.send(topic, key, data, headers, partition=partition, timestamp=timestamp)
        producer.flush()

    def feed(self, count):
        """Labelled events, spread over the partitions."""
        for number in range(self.events, self.events + count):
            partition = number % self.cluster.topics["in"].partitions
            self.send(judge.event(number, label=judge.label_of(number)), partition=partition)
        self.events += count
        self.labels += count

    def messages(self, topic):
        logs = [log for (name, _), log in self.cluster.logs.items() if name == topic]
        return [message for log in logs for message in log.committed()]

    def predictions(self):
        return [json.loads(message.value) for message in self.messages("out")]

    def dead_letters(self):
        return self.messages(APP.dead_letters)

    def damage_newest_snapshot(self):
        message = self.messages(APP.snapshots[0])[-1]
        message.value = message.value[:-1] + bytes([message.value[-1] ^ 1])

    def verdict(self, may_expire=False):
        judge.assert_each_once(self.messages("out") + self.dead_letters(), self.answerable)
        engine = judge.fresh_fold(self.messages(APP.journal[0]))
        judge.assert_learned_once(engine, None if may_expire else self.labels)
        for worker in self.workers:
            assert worker.fold.engine.digest() == engine.digest(), "a worker has diverged"
        return engine
