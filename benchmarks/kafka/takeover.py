"""`python -m benchmarks.kafka.takeover`: seconds from `kill -9` until predictions flow again.

The one worker of an app is killed under load and started again at once. The times include its
start, and end when a read_committed reader sees a prediction of the new process.
"""

import statistics
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from streamnb.consumers.kafka.clients import CLIENTS
from tests.broker import start_broker
from tests.consumers.kafka.live import LiveApp, kills

NAMES = {"default": [], "`--instance`": ["--instance", "pod-0"]}


def main() -> None:
    with start_broker() as broker, tempfile.TemporaryDirectory() as folder:

        def outages(client: str, options: list[str]) -> list[float]:
            with LiveApp(broker.address, client, Path(folder)) as app:
                return kills(app, options, 8)

        print("| Client | Identity | Least (s) | Median | Most |\n|---|---|--:|--:|--:|")
        for name, options in NAMES.items():
            with ThreadPoolExecutor() as pool:
                runs = {client: pool.submit(outages, client, options) for client in CLIENTS}
            for client, run in runs.items():
                cells = [f"{of(run.result()):.1f}" for of in (min, statistics.median, max)]
                print(f"| {client} | {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
