"""An app on the real broker, whose workers are `streamnb serve` processes."""

import itertools
import json
import random
import signal
import subprocess
import sys
import threading
import time
from contextlib import closing, suppress

from confluent_kafka.admin import AdminClient, NewPartitions

from streamnb import load
from streamnb.consumers.kafka import port
from streamnb.consumers.kafka.app import App
from streamnb.consumers.kafka.clients import connect
from streamnb.consumers.kafka.ranges import read_range
from streamnb.consumers.kafka.state.restore import restore
from tests.consumers.kafka import judge
from tests.consumers.kafka.support import eventually, new_topic, partitions_of, read_all, unique

STREAMNB = [sys.executable, "-m", "streamnb.consumers.cli"]
# With so little memory that nearly every event is on disk.
ON_DISK = [
    sys.executable,
    "-c",
    "from streamnb.engine.waiting import store; store.MEMORY_BYTES = 20_000\n"
    "from streamnb.consumers.cli import main; main()",
]
LABEL_DELAY = 200  # events


class LiveApp:
    """A context manager, which leaves no process behind."""

    def __init__(self, address, client, folder, partitions=1, labels=0, config=None, copies=-1):
        self.app = App(unique("app"))
        self.folder, self.program = folder, STREAMNB
        self.client = connect(address)

        def topic(suffix, partitions):
            name = f"{self.app.name}-{suffix}"
            eventually(lambda: not self.client.create_topic(name, partitions, config or {}, copies))
            return new_topic(self.client, partitions, name=name)

        self.input, self.output = topic("in", partitions), topic("out", partitions)
        self.labels = labels and topic("labels", labels)
        self.named = ["--bootstrap-servers", address, "--app", self.app.name, "--client", client]
        self.processes, self.threads = [], []
        self.predictions = []  # (when it was seen, the message), by a read_committed reader
        self.journal = []
        self.closing = threading.Event()
        self.producer = self.client.producer()

    def __enter__(self):
        self.background(lambda: self.watch(self.output, self.predictions))
        return self

    def __exit__(self, failure, *_):
        self.closing.set()
        for process in self.processes:
            process.kill()
            process.wait()
            if failure:
                print(f"--- {process.log.name}\n{process.log.read_text()[-2000:]}")
        for thread in self.threads:
            thread.join()
        self.producer.close()
        self.client.close()

    def background(self, job):
        self.threads.append(thread := threading.Thread(target=job, daemon=True))
        thread.start()
        return thread

    def watch_journal(self):
        """Keep a copy of the whole journal, which the workers prune."""
        eventually(lambda: self.client.offsets([self.app.journal], port.END))
        self.background(lambda: self.watch(self.app.journal[0], self.journal))

    def watch(self, topic, seen):
        with closing(self.client.reader()) as reader:
            reader.read_from(dict.fromkeys(partitions_of(self.client, topic), 0))
            while not self.closing.is_set():
                try:
                    for messages in reader.poll(10_000, 0.1).values():
                        now = time.monotonic()
                        seen += [(now, message) for message in messages]
                except port.Interrupted:
                    time.sleep(0.1)

    def serve(self, *options):
        topics = ["--input", self.input, "--output", self.output]
        topics += ["--labels", self.labels] if self.labels else []
        log = self.folder / f"{self.app.name}-{len(self.processes)}.log"
        with log.open("w") as file:
            command = [
                *self.program,
                "serve",
                *self.named,
                *topics,
                "--model",
                "gaussian",
                *options,
            ]
            process = subprocess.Popen(command, stdout=file, stderr=file)
        process.log = log
        self.processes.append(process)
        return process

    def command(self, name, *arguments):
        command = [*self.program, name, *self.named, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stderr

    def export(self, name="export"):
        self.command("export", path := self.folder / f"{self.app.name}.{name}")
        return load(path)

    def terminate(self, process):
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 0, process.log.read_text()

    def send(self, records, topic=None):
        for record in records:
            is_dict = isinstance(record, dict)
            key = str(record["id"]).encode() if is_dict and "id" in record else None
            value = json.dumps(record).encode() if is_dict else record
            self.producer.send(topic or self.input, key or (None if value else b"key"), value)

    def feed(self, records, topic=None):
        self.send(records, topic)
        self.producer.flush()

    def await_predictions(self, count):
        eventually(lambda: len(self.predictions) >= count, 120)

    def await_log(self, process, text, times=1):
        eventually(lambda: process.log.read_text().count(text) >= times)

    def await_versions(self, count):
        """Wait until so many changes of state are committed."""
        eventually(lambda: (engine := self.live_engine()) and engine.version >= count, 180, 0.5)

    def await_all_serving(self, workers):
        for worker in workers:
            self.await_log(worker, "serving")

    def live_engine(self):
        with suppress(port.OutOfRange):
            return restore(self.client, self.app).engine

    def assert_all_agree(self, workers, labels, repeats=(0, 0)):
        """Stop the workers. Each says its digest as it goes, which a fresh fold must match."""
        self.assert_each_answered_once()
        exported = self.export()
        eventually(lambda: self.fresh_fold().version >= exported.version, every=0.5)
        engine = self.fresh_fold()
        judge.assert_learned_once(engine, labels, *repeats)
        assert exported.digest() == engine.digest()
        for worker in workers:
            self.terminate(worker)
            assert f"digest {engine.digest()}" in worker.log.read_text()

    def fresh_fold(self):
        return judge.fresh_fold([message for _, message in self.journal])

    def admin(self):
        self._admin = AdminClient({"bootstrap.servers": self.named[1]})
        return self._admin

    def add_partitions(self, count):
        self.admin().create_partitions([NewPartitions(self.input, count)])[self.input].result(60)
        eventually(lambda: self.client.offsets([(self.input, count - 1)], port.END))
        self.producer.close()
        self.producer = self.client.producer()

    def read_input(self):
        ends = self.client.offsets(partitions_of(self.client, self.input), port.END)
        with closing(self.client.reader()) as reader:
            yield from read_range(reader, dict.fromkeys(ends, 0), ends)

    def positions(self):
        ends = self.client.offsets(partitions_of(self.client, self.input), port.END)
        return [(*partition, offset) for partition, end in ends.items() for offset in range(end)]

    def assert_each_answered_once(self, tombstones=()):
        answers = read_all(self.client, self.output) + read_all(self.client, self.app.dead_letters)
        judge.assert_each_once(answers, set(self.positions()) - set(tombstones))


class Feed:
    """Events, and their labels some time later."""

    def __init__(self, app, every=0.01):
        self.app, self.every, self.sent, self.is_on = app, every, 0, True
        self.thread = app.background(self.run)

    def run(self):
        while self.is_on and not self.app.closing.wait(self.every):
            self.app.send([judge.event(self.sent, id=self.sent)])
            if self.sent % 100 == 0:
                self.app.send([b"{"])
            self.label(self.sent - LABEL_DELAY)
            self.sent += 1

    def label(self, number):
        if number >= 0:
            self.app.send([{"id": number, "label": judge.label_of(number)}], self.app.labels)

    def end(self):
        self.is_on = False
        self.thread.join()
        for number in range(self.sent - LABEL_DELAY, self.sent):
            self.label(number)
        eventually(lambda: self.app.producer.flush() or True)

    def repeats(self):
        """Of events, and of labels. Outside a transaction, a failed broker can double a message."""
        app = self.app
        topics = (read_all(app.client, topic) for topic in (app.input, app.labels))
        return [sum(m.value != b"{" for m in messages) - self.sent for messages in topics]


def labelled(start, stop):
    return [judge.event(number, label=judge.label_of(number)) for number in range(start, stop)]


def kills(app, options, count=5):
    """Kill the one worker under load, again and again. Returns the seconds without predictions."""
    chance, outages, is_feeding = random.Random(1), [], True

    def feed():
        for start in itertools.count(0, 10):
            if not is_feeding or app.closing.wait(0.02):
                return
            app.send(labelled(start, start + 10))

    feeder = app.background(feed)
    worker = app.serve(*options)
    app.await_predictions(1)
    for _ in range(count):
        time.sleep(0.2 + chance.random() / 2)
        worker.kill()
        worker.wait()
        killed_at, stamp = time.monotonic(), time.time() * 1000
        worker = app.serve(*options)
        eventually(lambda stamp=stamp: app.predictions[-1][1].timestamp > stamp)
        outages.append(next(at for at, m in app.predictions if m.timestamp > stamp) - killed_at)
    is_feeding = False
    feeder.join()
    app.producer.flush()
    app.await_predictions(len(app.positions()))
    inputs, outputs = read_all(app.client, app.input), read_all(app.client, app.output)
    assert app.export().digest() == judge.assert_same_as_replay(outputs, inputs).digest()
    return outages
