"""Throughput, latency and the journal's ceiling."""

import itertools
import random
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from subprocess import Popen
from typing import NamedTuple

import msgspec

from streamnb.consumers.kafka.app import App
from streamnb.consumers.kafka.clients import connect
from streamnb.consumers.kafka.port import STABLE_END
from streamnb.consumers.kafka.state.restore import restore
from tests.consumers.kafka.support import eventually, new_topic, unique

from .contenders import Contender
from .process import cpu_seconds

FIELDS = 10


class Reading(NamedTuple):
    at: float
    cpu: float
    records: int


class Throughput(NamedTuple):
    per_second: float
    cpu_microseconds: float  # of all the process's threads, per record


def records(with_ids: bool = False) -> Iterator[bytes]:
    """Labelled rows of numbers, in two classes."""
    noise = random.Random(1)
    rows = [
        {f"field_{n}": round(noise.gauss(row % 2 / 2, 1), 4) for n in range(FIELDS)}
        | {"label": ("no", "yes")[row % 2]}
        for row in range(10_000)
    ]
    for number, row in enumerate(itertools.cycle(rows)):
        yield msgspec.json.encode(row | {"id": number} if with_ids else row)


class Bench:
    def __init__(self, address: str) -> None:
        self.address = address
        self.client = connect(address)

    def backlog(self, count: int, with_ids: bool = False) -> str:
        topic, values = new_topic(self.client), records(with_ids)
        with closing(self.client.producer()) as producer:
            for start in range(0, count, 50_000):
                keys = [b"%d" % number for number in range(start, min(count, start + 50_000))]
                producer.send_many(topic, keys, list(itertools.islice(values, len(keys))))
                producer.flush()
        return topic

    @contextmanager
    def running(self, contender: Contender, source: str) -> Iterator[tuple[Popen[bytes], str, str]]:
        group, output = unique("bench"), new_topic(self.client)
        places = {"address": self.address, "group": group, "source": source, "output": output}
        with contender.running(**places) as process:
            yield process, group, output

    def committed(self, topic: str) -> int:
        return self.client.offsets([(topic, 0)], STABLE_END)[topic, 0]

    def throughput(self, contender: Contender, source: str, seconds: float) -> Throughput:
        """From one commit to a later one, so that neither start-up nor a part batch counts."""
        total, readings = self.committed(source), []
        with self.running(contender, source) as (process, _, output):
            while len(readings) < 3 or readings[-1].at - readings[1].at < seconds:
                if process.poll() is not None:
                    raise RuntimeError(f"{contender.name} exited")
                count = self.committed(output)
                if count > (readings[-1].records if readings else 0):
                    readings.append(Reading(time.monotonic(), cpu_seconds(process.pid), count))
                if count >= total:
                    break
                time.sleep(0.02)
        first, last = readings[1], readings[-1]
        count = last.records - first.records
        return Throughput(count / (last.at - first.at), (last.cpu - first.cpu) / count * 1e6)

    def latencies(self, contender: Contender, count: int, rate: float) -> list[float]:
        """Milliseconds from sending a record until a read_committed reader has its answer."""
        source, sent, seen = new_topic(self.client), {}, {}
        warm_up, chance = 50, random.Random(2)

        def send(numbers: range) -> None:
            for number, value in zip(numbers, records(), strict=False):
                time.sleep(chance.expovariate(rate))
                sent[key := b"%d" % number] = time.perf_counter()
                producer.send(source, key, value)

        def collect(count: int) -> bool:
            for messages in reader.poll(1000, 0.1).values():
                seen.update(dict.fromkeys([m.key for m in messages], time.perf_counter()))
            return len(seen) >= count

        with (
            self.running(contender, source) as (_, _, output),
            closing(self.client.producer()) as producer,
            closing(self.client.reader()) as reader,
        ):
            reader.read_from({(output, 0): 0})
            for numbers in (range(-warm_up, 0), range(count)):
                (sender := threading.Thread(target=send, args=[numbers])).start()
                eventually(lambda numbers=numbers: collect(warm_up + numbers.stop), every=0)
                sender.join()
        return [1000 * (seen[key] - at) for key, at in sent.items() if int(key) >= 0]

    def kept_journal(self, contender: Contender, source: str, count: int) -> App:
        with self.running(contender, source) as (process, group, output):
            eventually(lambda: self.committed(output) >= count)
            process.terminate()
            process.wait()
        return App(group)

    def fold_rate(self, app: App, client_name: str) -> float:
        """Entries a second that one core reads from the journal and applies."""

        def timed(**limit: int) -> tuple[float, int]:
            start = time.perf_counter()
            version = restore(client, app, oldest=True, **limit).engine.version
            return time.perf_counter() - start, version

        with closing(connect(self.address, client_name)) as client:
            # Connecting and reading the snapshots, which is slow the first time.
            opening, _ = min(timed(version=0) for _ in range(3))
            whole, entries = timed()
        return entries / (whole - opening)
