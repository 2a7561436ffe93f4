"""The compose file's feed: `topics` creates the topics, and `send` fills them until it is stopped.

It goes round the Phishing stream that river ships (1,250 web pages, from the UCI Website Phishing
data set), so after the first round the accuracy is that of pages already seen.
"""

import csv
import gzip
import itertools
import json
import os
import sys
import time
import uuid
from collections import deque
from importlib.resources import files

from streamnb.consumers.kafka.clients import connect
from streamnb.consumers.kafka.port import Client

INPUT, LABELS = os.environ["STREAMNB_INPUT"], os.environ["STREAMNB_LABELS"]
PAGES_A_SECOND = 50
LABEL_DELAY = 100  # pages


def topics(client: Client) -> None:
    for name in (INPUT, LABELS):
        client.create_topic(name, 4, {})


def send(client: Client) -> None:
    with gzip.open(str(files("river") / "datasets" / "phishing.csv.gz"), "rt") as file:
        pages = [{name: float(cell) for name, cell in row.items()} for row in csv.DictReader(file)]
    labels = ["phishing" if page.pop("is_phishing") else "safe" for page in pages]
    producer, held = client.producer(), deque()

    def publish(topic: str, record: dict) -> None:
        producer.send(topic, record["id"].encode(), json.dumps(record).encode())

    for page, label in itertools.cycle(zip(pages, labels, strict=True)):
        id = uuid.uuid4().hex
        publish(INPUT, {"id": id, **page})
        held.append({"id": id, "label": label})
        if len(held) > LABEL_DELAY:
            publish(LABELS, held.popleft())
        producer.flush()
        time.sleep(1 / PAGES_A_SECOND)


if __name__ == "__main__":
    {"topics": topics, "send": send}[sys.argv[1]](connect(os.environ["STREAMNB_BOOTSTRAP_SERVERS"]))
