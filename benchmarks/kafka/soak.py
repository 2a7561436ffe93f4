"""`python -m benchmarks.kafka.soak`: do memory, threads, sockets and the journal level off?

Two workers on each client take events, late labels and some bad records at a light rate. The run
fails if a figure is still growing, or if a record was lost or doubled.
"""

import argparse
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from streamnb.consumers.kafka import port
from streamnb.consumers.kafka.clients import CLIENTS
from tests.broker import start_broker
from tests.consumers.kafka import judge
from tests.consumers.kafka.live import LiveApp

from . import process

LABEL_DELAY = 10  # seconds
PERIODS = 6
# Between the third period and the last: the first two are for warming up.
ALLOWED_GROWTH = 1.1


def feed(app: LiveApp, second: int, rate: int) -> None:
    numbers = range(second * rate, (second + 1) * rate)
    app.send([judge.event(number, id=number) for number in numbers] + [b"{"])
    # One event in ten never gets its label, and expires.
    late = [number - LABEL_DELAY * rate for number in numbers if number % 10]
    app.feed([{"id": n, "label": judge.label_of(n)} for n in late if n >= 0], app.labels)


def sample(app: LiveApp) -> dict[str, float]:
    def offsets_held(partition: port.Partition) -> int:
        start, end = (app.client.offsets([partition], at) for at in (port.START, port.END))
        return end[partition] - start[partition]

    pids = [worker.pid for worker in app.processes]
    return {
        "MB": max(map(process.megabytes, pids)),
        "threads": max(map(process.threads, pids)),
        "sockets": max(map(process.sockets, pids)),
        "journal offsets": offsets_held(app.app.journal),
        "snapshot offsets": offsets_held(app.app.snapshots),
    }


def report(samples: dict[str, list[dict[str, float]]], minutes: float) -> bool:
    ends = [f"to {minutes * (period + 1) / PERIODS:g} min" for period in range(PERIODS)]
    print(f"| Client | Median | {' | '.join(ends)} | Level |\n|---|---|{'--:|' * PERIODS}---|")
    verdicts = []
    for client, taken in samples.items():
        size = len(taken) // PERIODS
        periods = [taken[index * size : (index + 1) * size] for index in range(PERIODS)]
        for name in taken[0]:
            medians = [statistics.median(each[name] for each in period) for period in periods]
            verdicts.append(medians[-1] <= ALLOWED_GROWTH * max(medians[1:3]))
            cells = " | ".join(f"{median:.0f}" for median in medians)
            print(f"| {client} | {name} | {cells} | {'yes' if verdicts[-1] else 'NO'} |")
    return all(verdicts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--rate", type=int, default=100, help="events a second, for each client")
    arguments = parser.parse_args()
    with ExitStack() as stack:
        address = stack.enter_context(start_broker()).address
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        apps = {name: stack.enter_context(LiveApp(address, name, folder, 4, 2)) for name in CLIENTS}
        for app in [*apps.values()] * 2:
            app.serve("--label-wait", "1m", "--snapshot-every", "15s")
        for app in apps.values():
            app.await_log(app.processes[0], "serving")
        samples: dict[str, list[dict[str, float]]] = {name: [] for name in apps}
        start = time.monotonic()
        for second in range(round(arguments.minutes * 60)):
            time.sleep(max(0, start + second - time.monotonic()))
            for name, app in apps.items():
                feed(app, second, arguments.rate)
                if second % 4 == 3:
                    samples[name].append(sample(app))
        is_level = report(samples, arguments.minutes)
        for app in apps.values():
            app.await_predictions((second + 1) * arguments.rate)
            for worker in app.processes:
                app.terminate(worker)
            app.assert_each_answered_once()
        print("\nEvery record was answered once.")
    sys.exit(0 if is_level else 1)


if __name__ == "__main__":
    main()
