"""`python -m benchmarks.kafka.waiting`: a table of 20 million waiting events of 20 numbers.

One process fills it and stores it in a real broker. Workers then start from it, with its folder and
without. A last process rolls it back, and sends every event its label. It needs 1.5 kB of disk for
each event. Unless one is named, the model is the Gaussian, beside which the table costs the most.
"""

import argparse
import os
import random
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, contextmanager
from itertools import product
from multiprocessing import get_context
from pathlib import Path

import msgspec

from streamnb import Engine, GaussianNB, NaiveBayes
from streamnb.consumers.kafka.app import App, create_missing
from streamnb.consumers.kafka.clients import connect
from streamnb.consumers.kafka.state.restore import restore
from streamnb.consumers.kafka.state.snapshots import Archive, Place
from streamnb.engine import Store, rolled_back
from tests.broker import LocalBroker
from tests.consumers.kafka.live import STREAMNB
from tests.consumers.kafka.support import eventually, new_topic

from .measures import Bench
from .process import cpu_seconds, peak_megabytes

FIELDS = 20
PAIRS = 20_000  # of an event and a label, in each timed round
ROUNDS = 5
BACKLOG = 200_000  # such pairs, for a worker
DELAY = 1000  # events before a label, where the table is nearly empty
STRIDE = 7_368_787  # a prime, so that labels visit every event once, far apart

noise = random.Random(0)
ROWS = [{f"field_{j}": noise.gauss(n % 2, 2) for j in range(FIELDS)} for n in range(1000)]


def event(number):
    return ROWS[number % 1000] | {"id": f"{number:032x}"}


def label(number):
    return {"id": f"{number:032x}", "label": "ab"[number % 2]}


def trained(store=None, model=GaussianNB):
    engine = Engine(model(), state_dir=store)
    for number, row in enumerate(ROWS):
        engine.process(row | {"label": "ab"[number % 2]})
    return engine


def pairs(first, count, waiting, labelled_share=1):
    """New events, and labels: for any of the first `waiting` events, or else for recent ones."""
    for number in range(first, first + count):
        yield event(number)
        if number % 100 < 100 * labelled_share:
            yield label(number * STRIDE % waiting if waiting else number - DELAY)


def slowest_call(engine, records):
    """In ms of CPU time and of wall time."""
    process, cpu, wall, now = engine.process, 0.0, 0.0, time.time()
    cpu_before, wall_before = time.thread_time(), time.perf_counter()
    for record in records:
        process(record, now)
        cpu_after, wall_after = time.thread_time(), time.perf_counter()
        cpu, wall = max(cpu, cpu_after - cpu_before), max(wall, wall_after - wall_before)
        cpu_before, wall_before = cpu_after, wall_after
    return cpu * 1e3, wall * 1e3


@contextmanager
def timed(title):
    cpu, wall = time.process_time(), time.perf_counter()
    yield
    show(f"{title} (s of CPU, of wall)", time.process_time() - cpu, time.perf_counter() - wall)


def show(title, *figures):
    print(f"| {title} | {', '.join(f'{figure:,.2f}' for figure in figures)} |", flush=True)


def compare_with_an_empty_table(full, count, model, labelled_share):
    empty, best = trained(model=model), {}
    full = Engine.restore(full.capture()._replace(model=empty.model.to_state()))
    slowest_call(empty, map(event, range(count - DELAY, count)))
    for first in range(count, count + ROUNDS * PAIRS, PAIRS):
        for engine, waiting in ((empty, 0), (full, count)):
            records = list(pairs(first, PAIRS, waiting, labelled_share))
            process, now = engine.process, time.time()
            start = time.thread_time()
            for record in records:
                process(record, now)
            each = (time.thread_time() - start) / len(records) * 1e6
            best[waiting] = min(best.get(waiting, each), each)
    title = f"µs a record, {model.__name__}, {labelled_share:.0%} labelled: empty, full, ratio"
    show(title, best[0], best[count], best[count] / best[0])


def fill(address, folder, count):
    app = App("full")
    engine = trained(Store(folder, app.name))
    with timed("Filling"):
        slowest = slowest_call(engine, map(event, range(count)))
    assert engine.stats()["waiting"] == count
    show("Its slowest call (ms of CPU, of wall)", *slowest)
    show("Bytes on disk for each event", sum(f.stat().st_size for f in folder.iterdir()) / count)
    with closing(connect(address)) as client:
        create_missing(client, {name: (1, settings) for name, settings in app.topics.items()})
        place = Place(client.topics(app.topics)[app.journal[0]].id, 0, [], [])
        archive = Archive(client, app, keep_journal=True)
        with timed("The first snapshot"):
            archive.store(engine.capture(), place)
        # This also brings the events of the comparisons into the system's cache.
        ids = [label(n * STRIDE % count)["id"] for n in range(count, count + ROUNDS * PAIRS)]
        for title in ("Finding", "Again finding"):
            with timed(f"{title} {len(ids):,} events"):
                assert all(map(engine.keeps, ids))
        for model, labelled_share in product((NaiveBayes, GaussianNB), (1, 0.01)):
            compare_with_an_empty_table(engine, count, model, labelled_share)
        slowest_call(engine, pairs(count, ROUNDS * PAIRS, count))
        start = time.thread_time()
        state = engine.capture()
        show("`capture` (ms)", (time.thread_time() - start) * 1e3)
        size = archive.store(state, place)
    title = f"The next, {2 * ROUNDS * PAIRS:,} records later (MB of new segments, of the rest)"
    show(title, archive.uploader.sent_bytes / 1e6, size / 1e6)
    show("Peak memory so far (MB)", peak_megabytes(os.getpid()))


@contextmanager
def worker(bench, app, source, *options):
    """Gives the process and its output, once it has restored the state, and the seconds to then."""
    output, start = new_topic(bench.client), time.perf_counter()
    topics = ["--app", app, "--input", source, "--output", output, "--model", "gaussian"]
    command = [*STREAMNB, "serve", "--bootstrap-servers", bench.address, *topics, *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert any("restored" in line for line in process.stderr), "the worker has stopped"
            yield process, output, (cpu_seconds(process.pid), time.perf_counter() - start)
        finally:
            process.terminate()
            process.communicate()


def throughput(bench, process, source, output, first, waiting):
    """For each share of labels, the records a second of CPU time and of wall time."""
    rates = {}
    with closing(bench.client.producer()) as producer:
        producer.send(source, None, msgspec.json.encode(ROWS[0]))
        producer.flush()
        eventually(lambda: bench.committed(output))
        for share in (0.01, 1):
            values = list(map(msgspec.json.encode, pairs(first, BACKLOG, waiting, share)))
            first, goal = first + BACKLOG, bench.committed(output) + BACKLOG
            cpu, wall = cpu_seconds(process.pid), time.perf_counter()
            for start in range(0, len(values), 20_000):
                batch = values[start : start + 20_000]
                producer.send_many(source, [None] * len(batch), batch)
                producer.flush()
            eventually(lambda goal=goal: bench.committed(output) >= goal, 600)
            rates[share, "CPU"] = len(values) / (cpu_seconds(process.pid) - cpu)
            rates[share, "wall"] = len(values) / (time.perf_counter() - wall)
    return rates


def serve(address, folder, count):
    bench, first = Bench(address), count + ROUNDS * PAIRS
    source, other = new_topic(bench.client), new_topic(bench.client)
    with worker(bench, "full", source) as (process, _, seconds):
        show("A rebuild (events a second of CPU, of wall)", *(count / each for each in seconds))
        show("Its peak memory (MB)", peak_megabytes(process.pid))
    with worker(bench, "empty", other) as (process, output, _):
        empty = throughput(bench, process, other, output, first, 0)
    with worker(bench, "full", source, "--state-dir", folder) as (process, output, seconds):
        show("A restart with its folder (s of CPU, of wall)", *seconds)
        full = throughput(bench, process, source, output, first, count)
        show("That worker's peak memory (MB)", peak_megabytes(process.pid))
    for (share, clock), rate in empty.items():
        title = f"A worker's records a second of {clock}, {share:.0%} labelled: empty, full, ratio"
        show(title, rate, full[share, clock], full[share, clock] / rate)


def roll_back_and_label(address, folder, count):
    with closing(connect(address)) as client:
        live = restore(client, App("full"), store=Store(folder, "full")).engine
    with timed(f"A rollback that takes back {live.stats()['labelled_kept']:,} labels"):
        engine = rolled_back(live.capture(), trained().capture())
    del live
    with timed("Labelling every event"):
        slowest = slowest_call(engine, (label(n * STRIDE % count) for n in range(count)))
    stats = engine.stats()
    assert (stats["examples"], stats["early_labels"]) == (len(ROWS) + count, 0)
    show("Its slowest call (ms of CPU, of wall)", *slowest)
    show("Peak memory of the rollback and the labels (MB)", peak_megabytes(os.getpid()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=20_000_000)
    count = parser.parse_args().events
    print(f"| {count:,} waiting events | |\n|---|--:|", flush=True)
    with LocalBroker() as broker, tempfile.TemporaryDirectory() as folder:
        for step in (fill, serve, roll_back_and_label):
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                pool.submit(step, broker.address, Path(folder), count).result()


if __name__ == "__main__":
    main()
