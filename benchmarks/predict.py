"""`streamnb predict` against `streamnb replay` on the same file: whole processes, by CPU time.

    python -m benchmarks.predict            # how many times as fast, for each kind of output
    python -m benchmarks.predict --memory   # peak memory at 1 and 10 million records

Replay learns and writes nothing. Predict learns nothing and writes every class's probability.
"""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

from .replay import MODELS, REPLAY, children_cpu, peak_megabytes, records, write

PREDICT = [*REPLAY[:-2], "predict"]
# Records, fields and classes.
SHAPES = [(1000, 10, 2), (400_000, 10, 2), (100_000, 20, 7), (30_000, 20, 77)]
OUTPUTS = ("csv", "jsonl", "parquet")


def seconds(command):
    started = children_cpu()
    subprocess.run(command, capture_output=True, check=True)
    return children_cpu() - started


def speed(folder, scale):
    print(f"| Stream | Model | replay | {' | '.join(OUTPUTS)} |\n|---|---|--:|{'--:|' * 3}")
    log, saved = folder / "log.csv", folder / "model.snb"
    for count, fields, classes in SHAPES:
        count = max(round(count * scale), 1000)
        write(log, records(count, fields, classes))
        for model in MODELS:
            replay = [*REPLAY, log, "--model", model]
            seconds([*replay, "--save", saved])
            ours = [[*PREDICT, saved, log, "--output", folder / f"out.{end}"] for end in OUTPUTS]
            rounds = [[seconds(command) for command in (replay, *ours)] for _ in range(3)]
            theirs, *best = map(min, zip(*rounds, strict=True))
            ratios = " | ".join(f"{theirs / each:.2f}x" for each in best)
            stream = f"{count:,} records, {fields} fields, {classes} classes"
            print(f"| {stream} | `{model}` | {theirs:.2f} s | {ratios} |", flush=True)


def memory(folder, scale):
    counts = round(1e6 * scale), round(1e7 * scale)
    print(f"| Output | {counts[0]:,} | {counts[1]:,} |\n|---|--:|--:|")
    log, saved = folder / "log.csv", folder / "model.snb"
    write(log, ({"id": n, **record} for n, record in enumerate(records(10_000, 10, 2))))
    seconds([*REPLAY, log, "--model", "gaussian", "--save", saved])
    header, _, body = log.read_bytes().partition(b"\n")
    for end in OUTPUTS:
        command = [*PREDICT, saved, "-", "--output", folder / f"out.{end}"]
        peaks = [peak_megabytes(command, [header + b"\n", *[body] * (n // 10_000)]) for n in counts]
        print(f"| {end} | {peaks[0]:.0f} MB | {peaks[1]:.0f} MB |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--memory", action="store_true")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of records")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ |= {"PYTHONPYCACHEPREFIX": folder, "OPENBLAS_NUM_THREADS": "1"}
        (memory if arguments.memory else speed)(Path(folder), arguments.scale)
