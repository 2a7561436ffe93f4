"""An app on the real broker, whose workers are `streamnb serve` processes."""

import json
import signal
import subprocess
import sys
import threading
import time
from contextlib import closing

from streamnb import load
from streamnb.consumers.kafka import port
from streamnb.consumers.kafka.app import App
from streamnb.consumers.kafka.clients import connect
from tests.consumers.kafka import judge
from tests.consumers.kafka.support import eventually, new_topic, partitions_of, read_all, unique

STREAMNB = [sys.executable, "-m", "streamnb.consumers.cli"]


class LiveApp:
    """A context manager, which leaves no process behind."""

    def __init__(self, address, client, folder, partitions=1, labels=0):
        self.app = App(unique("app"))
        self.folder = folder
        self.client = connect(address)
        self.input = new_topic(self.client, partitions, name=f"{self.app.name}-in")
        self.output = new_topic(self.client, partitions, name=f"{self.app.name}-out")
        self.labels = labels and new_topic(self.client, labels, name=f"{self.app.name}-labels")
        self.named = ["--bootstrap-servers", address, "--app", self.app.name, "--client", client]
        self.processes, self.threads = [], []
        self.predictions = []  # (when it was seen, the message), by a read_committed reader
        self.closing = threading.Event()
        self.producer = self.client.producer()

    def __enter__(self):
        self.background(self.watch)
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

    def watch(self):
        with closing(self.client.reader()) as reader:
            reader.read_from(dict.fromkeys(partitions_of(self.client, self.output), 0))
            while not self.closing.is_set():
                try:
                    for messages in reader.poll(10_000, 0.1).values():
                        now = time.monotonic()
                        self.predictions += [(now, message) for message in messages]
                except port.Interrupted:
                    time.sleep(0.1)

    def serve(self, *options):
        topics = ["--input", self.input, "--output", self.output]
        topics += ["--labels", self.labels] if self.labels else []
        log = self.folder / f"{self.app.name}-{len(self.processes)}.log"
        with log.open("w") as file:
            command = [*STREAMNB, "serve", *self.named, *topics, "--model", "gaussian", *options]
            process = subprocess.Popen(command, stdout=file, stderr=file)
        process.log = log
        self.processes.append(process)
        return process

    def command(self, name, *arguments):
        command = [*STREAMNB, name, *self.named, *map(str, arguments)]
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

    def positions(self):
        ends = self.client.offsets(partitions_of(self.client, self.input), port.END)
        return [(*partition, offset) for partition, end in ends.items() for offset in range(end)]

    def assert_each_answered_once(self):
        answers = read_all(self.client, self.output) + read_all(self.client, self.app.dead_letters)
        judge.assert_each_once(answers, self.positions())


def labelled(start, stop):
    return [judge.event(number, label=judge.label_of(number)) for number in range(start, stop)]
