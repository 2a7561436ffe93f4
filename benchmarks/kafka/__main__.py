"""`python -m benchmarks.kafka`: the worker beside its peers, on a real broker."""

import argparse
import os
import statistics
import tempfile
from contextlib import ExitStack
from pathlib import Path

from streamnb.consumers.kafka.clients import CLIENTS
from streamnb.models import MODELS
from tests.broker import LocalBroker

from . import contenders
from .contenders import Contender
from .measures import FIELDS, Bench

BACKLOG = 1_500_000
SECONDS = 3.0


def throughput(bench: Bench, quix: Contender | None, rounds: int) -> str:
    plain, with_ids = bench.backlog(BACKLOG), bench.backlog(BACKLOG // 2, with_ids=True)
    peers = [contenders.usual_loop(), *([quix] if quix else [])]
    entrants = dict.fromkeys(peers, plain)
    for client in CLIENTS:
        gaussian = contenders.streamnb(client, "gaussian")
        entrants |= {contenders.echo(client): plain, gaussian: plain}
        entrants[gaussian._replace(name=f"{gaussian.name}, events with ids")] = with_ids
        if "auto" in MODELS:
            entrants[contenders.streamnb(client, "auto")] = plain
    runs = {contender: [] for contender in entrants}
    for _ in range(rounds):
        for contender, source in entrants.items():
            runs[contender].append(bench.throughput(contender, source, SECONDS))
    rates = {each: statistics.median(run.per_second for run in runs[each]) for each in runs}

    print(f"Throughput: labelled records of {FIELDS} numbers, one partition, median of {rounds}.\n")
    print("| Worker | Client | Records/s | CPU µs each | x echo | x usual loop | x Quix |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for each, rate in rates.items():
        cpu = statistics.median(run.cpu_microseconds for run in runs[each])
        others = [contenders.echo(each.client), peers[0], quix]
        ratios = " | ".join(f"{rate / rates[other]:.2f}" if other else "-" for other in others)
        print(f"| {each.name} | {each.client} | {rate:,.0f} | {cpu:.1f} | {ratios} |")
    return plain


def latency(bench: Bench, rounds: int) -> None:
    rate = 50
    print(f"\nLatency from input to committed output, at {rate} records a second.\n")
    print("| Client | Echo median (ms) | streamnb | x | Echo p99 (ms) | streamnb | x |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for client in CLIENTS:
        times = {contenders.echo(client): [], contenders.streamnb(client, "gaussian"): []}
        for contender in [*times] * rounds:
            times[contender] += bench.latencies(contender, 4 * rate, rate)
        echo, ours = (statistics.quantiles(each, n=100) for each in times.values())
        cells = [f"{echo[at]:.1f} | {ours[at]:.1f} | {ours[at] / echo[at]:.2f}" for at in (49, 98)]
        print(f"| {client} | {' | '.join(cells)} |")


def ceiling(bench: Bench, source: str) -> None:
    writer = contenders.streamnb(CLIENTS[0], "gaussian", "--keep-journal")
    app = bench.kept_journal(writer, source, BACKLOG // 2)
    print("\nThe journal's ceiling: what one core applies, however many workers score.\n")
    print("| Client | Labelled records/s |\n|---|--:|")
    for client in CLIENTS:
        print(f"| {client} | {bench.fold_rate(app, client):,.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    rounds = parser.parse_args().rounds
    with ExitStack() as stack:
        quix = contenders.quix(Path(stack.enter_context(tempfile.TemporaryDirectory())))
        address = os.environ.get("STREAMNB_TEST_BROKER")
        bench = Bench(address or stack.enter_context(LocalBroker()).address)
        source = throughput(bench, quix, rounds)
        latency(bench, rounds)
        ceiling(bench, source)


if __name__ == "__main__":
    main()
