"""A local broker, a worker, a feed, and the predictions as they come.

Run it from the repository's root: `python -m examples.kafka_demo`. The feed is the Phishing stream
that river ships (1,250 web pages, from the UCI Website Phishing data set). Each page's label
follows on a second topic a little later. Half way through, the worker is killed and started again.
"""

import argparse
import csv
import gzip
import json
import subprocess
import sys
import threading
import time
import uuid
from contextlib import ExitStack, closing
from importlib.resources import files

from streamnb.consumers.kafka.clients import connect
from streamnb.consumers.kafka.port import Producer
from tests.broker import NoBroker, start_broker

LABEL_DELAY = 25  # pages
SHOWN_EVERY = 25
PATIENCE_SECONDS = 90


def pages() -> list[tuple[dict[str, float], str]]:
    with gzip.open(str(files("river") / "datasets" / "phishing.csv.gz"), "rt") as file:
        rows = [{name: float(value) for name, value in row.items()} for row in csv.DictReader(file)]
    return [(row, "phishing" if row.pop("is_phishing") else "safe") for row in rows]


def feed(producer: Producer, app: str, stream: list, rate: float, is_up: threading.Event) -> None:
    def send(topic: str, record: dict) -> None:
        producer.send(f"{app}-{topic}", b"%d" % record["id"], json.dumps(record).encode())

    for number, (page, _) in enumerate(stream):
        send("pages", {"id": number, **page})
        if (earlier := number - LABEL_DELAY) >= 0:
            send("labels", {"id": earlier, "label": stream[earlier][1]})
        is_up.wait()
        time.sleep(1 / rate)
    producer.flush()


def demo(stack: ExitStack, rate: float) -> None:
    print("Starting Kafka (the first time, this downloads it)...", flush=True)
    address = stack.enter_context(start_broker()).address
    client = stack.enter_context(closing(connect(address)))
    app, stream = f"demo-{uuid.uuid4().hex[:6]}", pages()
    for topic in ("pages", "labels", "predictions"):
        client.create_topic(f"{app}-{topic}", 1, {})
    options = (
        f"serve --bootstrap-servers {address} --app {app} --instance one "
        f"--input {app}-pages --labels {app}-labels --output {app}-predictions"
    )

    def start_worker() -> subprocess.Popen:
        print(f"\n$ streamnb {options}\n", flush=True)
        worker = subprocess.Popen(
            [sys.executable, "-m", "streamnb.consumers.cli", *options.split()]
        )
        stack.callback(worker.wait)
        stack.callback(worker.terminate)
        return worker

    worker, is_killed = start_worker(), False
    reader = stack.enter_context(closing(client.reader()))
    reader.read_from({(f"{app}-predictions", 0): 0})
    is_up = threading.Event()
    feeding = client.producer(), app, stream, rate, is_up
    threading.Thread(target=feed, args=feeding, daemon=True).start()
    seen, hits, deadline = [], [], time.monotonic() + PATIENCE_SECONDS
    while len(set(seen)) < len(stream):
        if worker.poll() is not None or time.monotonic() > deadline:
            sys.exit("The predictions have stopped.")
        for messages in reader.poll(SHOWN_EVERY, 0.1).values():
            is_up.set()
            deadline = time.monotonic() + PATIENCE_SECONDS
            for answer in (json.loads(message.value) for message in messages):
                seen.append(answer["id"])
                hits.append(answer["prediction"] == stream[answer["id"]][1])
                if len(seen) % SHOWN_EVERY == 0:
                    show(answer, stream[answer["id"]][1], hits[-100:])
        if len(seen) >= len(stream) // 2 and not is_killed:
            print(f"\n$ kill -9 {worker.pid}", flush=True)
            worker.kill()
            worker, is_killed = start_worker(), True
    print(f"\n{len(stream):,} pages, one kill -9, and {len(seen):,} predictions.", flush=True)


def show(answer: dict, truth: str, hits: list[bool]) -> None:
    guess = answer["prediction"]
    said = f"{guess} {answer['probabilities'][guess]:.0%}" if guess else "no idea yet"
    recent = f"{sum(hits) / len(hits):.0%} of the last {len(hits)} right"
    print(f"page {answer['id']:>4}  {said:<14} it was {truth:<9} {recent}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rate", type=float, default=60, help="pages a second")
    try:
        with ExitStack() as stack:
            demo(stack, parser.parse_args().rate)
    except NoBroker as advice:
        sys.exit(str(advice))
    except KeyboardInterrupt:
        sys.exit(130)
