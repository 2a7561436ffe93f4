"""`streamnb replay` against Vowpal Wabbit and river: whole processes, from file to score.

    python -m benchmarks.replay            # against Vowpal Wabbit, by CPU time
    python -m benchmarks.replay --river    # against river's `progressive_val_score`
    python -m benchmarks.replay --memory   # peak memory at 1 and 10 million records

Vowpal Wabbit's native driver reads its own text format, and learns a linear model with logistic
loss. Its Python package only starts it, so the time of a run on one record is taken off its time.
Ours is given both whole and less such a run. Its two threads often cost less CPU time on one core
than on two, so it runs both ways, and its best counts.

river runs its GaussianNB with the two metrics that it shares with replay, accuracy and log loss.
It reads CSV with its own `iter_csv`, and JSON Lines with the standard library.
"""

import argparse
import csv
import gc
import itertools
import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from . import tables

REPLAY = [sys.executable, "-m", "streamnb.consumers.cli", "replay", "--json"]
WABBIT = [sys.executable, "-m", "vowpalwabbit", "--loss_function", "logistic"]
RIVER = """
import json, sys
from river import evaluate, metrics, naive_bayes, stream

path, fields = sys.argv[1], sys.argv[2].split(",")
if path.endswith(".csv"):
    rows = stream.iter_csv(path, target="label", converters=dict.fromkeys(fields, float))
else:
    rows = ((record, record.pop("label")) for record in map(json.loads, open(path)))
scores = metrics.Accuracy() + metrics.CrossEntropy()
evaluate.progressive_val_score(rows, naive_bayes.GaussianNB(), scores)
print(json.dumps({"accuracy": scores[0].get()}))
"""
# A child's peak starts from its parent's size, so the parent must be a small one.
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
# Records, fields and classes.
SHAPES = [(400_000, 10, 2), (100_000, 20, 7)]
# Text has 0 fields. These are longer, since Vowpal Wabbit is done with the others in a blink.
NATIVE_SHAPES = [(1_000_000, 10, 2), (300_000, 20, 7), (50_000, 200, 2), (100_000, 0, 2)]
FORMATS = {"Parquet": "parquet", "CSV": "csv", "JSON Lines": "jsonl"}
MODELS = ("gaussian", "auto")


class Run(NamedTuple):
    seconds: float
    accuracy: float


def records(count, fields, classes):
    """Overlapping classes. A third of the fields are whole numbers, as in most logs."""
    import numpy as np

    chance = np.random.default_rng(0)
    centres = chance.normal(size=(classes, fields)) * 0.4
    names = [f"field_{number}" for number in range(fields)]
    for start in range(0, count, 1000):
        labels = chance.integers(classes, size=min(1000, count - start))
        values = (centres[labels] + chance.normal(size=(len(labels), fields))) * 10 + 50
        columns = [
            (column.astype(int) if number % 3 == 0 else column.round(4)).tolist()
            for number, column in enumerate(values.T)
        ]
        for label, row in zip(labels.tolist(), zip(*columns, strict=True), strict=True):
            yield dict(zip(names, row, strict=True), label=f"class_{label}")


def messages(count, classes):
    """Fifteen words each, by Zipf's law. A third of them come from the class's own ranking."""
    import numpy as np

    chance = np.random.default_rng(0)
    words = ["".join(chance.choice(list("etaoinshrdlucm"), 2 + n % 7)) for n in range(20_000)]
    for label in chance.integers(classes, size=count).tolist():
        ranks = chance.zipf(1.2, 15) + (chance.random(15) < 1 / 3) * 50 * label
        text = " ".join(words[rank % len(words)] for rank in ranks.tolist())
        yield {"text": text, "label": f"class_{label}"}


def wabbit_line(row, classes):
    """Numbers are scaled as its users would, since a linear model learns slowly otherwise."""
    label = int(row["label"].removeprefix("class_"))
    numbers = (f"{name}:{(v - 50) / 10:.6g}" for name, v in row.items() if name != "label")
    features = row.get("text") or " ".join(numbers)
    return f"{2 * label - 1 if classes == 2 else label + 1} | {features}\n"


def write(path, rows):
    if path.suffix == ".parquet":
        import pyarrow as pa
        import pyarrow.parquet as pq

        chunks = iter(lambda: list(itertools.islice(rows, 10_000)), [])
        pq.write_table(pa.concat_tables(map(pa.Table.from_pylist, chunks)), path)
        return
    with path.open("w", newline="") as file:
        if path.suffix == ".jsonl":
            file.writelines(json.dumps(row) + "\n" for row in rows)
        else:
            first = next(rows)
            csv.writer(file).writerows([first, first.values()])
            csv.writer(file).writerows(row.values() for row in rows)


def children_cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(command, clock=time.perf_counter):
    started = clock()
    printed = subprocess.run(command, capture_output=True, check=True).stdout
    return Run(clock() - started, json.loads(printed)["accuracy"])


def peak_megabytes(command, chunks):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", PEAK, *command], **pipes) as process:
        process.stdin.writelines(chunks)
        return int(process.communicate()[0]) / (1e6 if sys.platform == "darwin" else 1e3)


def on_one_core():
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])


def wabbit(path, classes, prepare=None):
    started = children_cpu()
    task = ["--binary"] if classes == 2 else ["--oaa", str(classes)]
    command = [*WABBIT, *task, "-d", path]
    run = subprocess.run(command, capture_output=True, text=True, check=True, preexec_fn=prepare)
    loss = re.search(r"average loss = ([\d.]+)", run.stderr)[1]
    return Run(children_cpu() - started, 1 - float(loss))


def floors(folder, rows, models):
    """The CPU seconds of the reader of each format, then of each model on the rows in memory."""
    import numpy as np

    from streamnb.consumers.replay.sources import Files, ReadContext
    from streamnb.models import MODELS as KINDS

    from .models.timing import best_seconds

    y = [row.pop("label") for row in rows]
    gc.freeze()  # or each reader would pay for collections that walk these rows
    X = rows if "text" in rows[0] else np.array([list(row.values()) for row in rows], float)
    paths = [str(folder / f"all.{suffix}") for suffix in FORMATS.values()]
    works = [lambda path=path: sum(1 for _ in Files([path], ReadContext())) for path in paths]
    works += [lambda kind=kind: KINDS[kind]().predict_learn_many(X, y) for kind in models]
    return best_seconds(*works)


def against_wabbit(folder, scale, rounds):
    steps = []
    print("| Stream | Model | Vowpal Wabbit | " + " | ".join(FORMATS) + " | Accuracy, and its |")
    print("|---|---|" + "--:|" * (len(FORMATS) + 2))
    for count, fields, classes in NATIVE_SHAPES:
        count = round(count * scale)
        rows = list(records(count, fields, classes) if fields else messages(count, classes))
        for name, part in (("all", rows), ("one", rows[:1])):
            (folder / f"{name}.vw").write_text("".join(wabbit_line(row, classes) for row in part))
            for suffix in FORMATS.values():
                write(folder / f"{name}.{suffix}", iter(part))
        models, runs = MODELS if fields else ("auto",), {}
        for _, name in itertools.product(range(rounds), ("all", "one")):
            for way, prepare in (("vw", None), ("vw, one core", on_one_core)):
                run = wabbit(folder / f"{name}.vw", classes, prepare)
                runs.setdefault((name, way), []).append(run)
            for model, suffix in itertools.product(models, FORMATS.values()):
                command = [*REPLAY, folder / f"{name}.{suffix}", "--model", model]
                runs.setdefault((name, model, suffix), []).append(timed(command, children_cpu))
        best = {key: min(each, key=lambda run: run.seconds) for key, each in runs.items()}
        ways = [
            best["all", way].seconds - best["one", way].seconds for way in ("vw", "vw, one core")
        ]
        theirs = min(ways)
        stream = f"{count:,} records, {f'{fields} fields' if fields else 'text'}, {classes} classes"
        for model in models:
            cells = [stream, f"`{model}`", f"{theirs:.2f} s"]
            for suffix in FORMATS.values():
                whole, start = (best[name, model, suffix].seconds for name in ("all", "one"))
                cells.append(f"**{theirs / whole:.2f}x** ({theirs / (whole - start):.2f}x)")
            ours = best["all", model, "csv"].accuracy
            cells.append(f"{ours:.3f}, {best['all', 'vw'].accuracy:.3f}")
            print(f"| {' | '.join(cells)} |", flush=True)
        start = best["one", "auto", "parquet"].seconds
        times = [*ways, start, *floors(folder, rows, reversed(models))]
        steps.append([stream, *[f"{1e6 * each / count:.2f}" for each in times], ""][:9])

    columns = ["Vowpal Wabbit", "On one core", "Start-up", *[f"Reading {form}" for form in FORMATS]]
    tables.heading(
        "Each step alone, µs a record", "Stream", *columns, "`NaiveBayes`", "`GaussianNB`"
    )
    for cells in steps:
        tables.row(*cells)


def against_river(folder, scale, clock):
    write(path := folder / "warm.jsonl", records(100, 2, 2))
    timed([sys.executable, "-c", RIVER, path, ""])
    timed([*REPLAY, path])
    print("| Stream | Format | river | " + " | ".join(f"`{m}` | ratio" for m in MODELS) + " |")
    print("|---|---|--:|" + "--:|--:|" * len(MODELS))
    for count, fields, classes in SHAPES:
        count = round(count * scale)
        names = ",".join(f"field_{number}" for number in range(fields))
        for form, suffix in (("CSV", "csv"), ("JSON Lines", "jsonl")):
            write(path := folder / f"stream.{suffix}", records(count, fields, classes))
            river = timed([sys.executable, "-c", RIVER, path, names], clock)
            cells = [f"{count:,} records, {fields} fields, {classes} classes", form]
            cells.append(f"{river.seconds:.1f} s")
            for model in MODELS:
                # The median of three, since a short run is at the mercy of any hiccup.
                ours = sorted(timed([*REPLAY, path, "--model", model], clock) for _ in range(3))[1]
                if ours.accuracy < river.accuracy - 0.02:
                    sys.exit(f"{model} scored {ours.accuracy:.3f}, and river {river.accuracy:.3f}")
                cells += [f"{ours.seconds:.2f} s", f"**{river.seconds / ours.seconds:.0f}x**"]
            print(f"| {' | '.join(cells)} |", flush=True)


def memory(scale):
    """The records come through a pipe, so that no file of gigabytes is needed."""
    counts = round(1e6 * scale), round(1e7 * scale)
    print(f"| Records | {counts[0]:,} | {counts[1]:,} |\n|---|--:|--:|")
    rows = list(records(10_000, 10, 2))
    header = ",".join(["serial", *rows[0]])
    forms = {
        "JSON Lines": ("", [f'{{"serial": %d, {json.dumps(row)[1:]}\n' for row in rows]),
        "CSV": (f"{header}\n", [f"%d,{','.join(map(str, row.values()))}\n" for row in rows]),
    }

    def chunks(form, count):
        head, lines = forms[form]
        yield head.encode()
        for start in range(0, count, len(lines)):
            yield ("".join(lines) % tuple(range(start, start + len(lines)))).encode()

    for form, role in (("JSON Lines", "--ignore"), ("CSV", "--ignore"), ("JSON Lines", "--id")):
        command = [*REPLAY, "-", "--model", "gaussian", role, "serial"]
        peaks = [f"{peak_megabytes(command, chunks(form, count)):.0f} MB" for count in counts]
        print(f"| {form}{', with ids' * (role == '--id')} | {' | '.join(peaks)} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--memory", action="store_true")
    parser.add_argument("--cpu", action="store_true", help="CPU time against river too")
    parser.add_argument("--river", action="store_true")
    parser.add_argument("--rounds", type=int, default=3, help="of which the best counts")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of records")
    arguments = parser.parse_args()
    if arguments.memory:
        memory(arguments.scale)
    else:
        with tempfile.TemporaryDirectory() as folder:
            # Both sides start from cached bytecode, as they do after `pip install`.
            os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
            os.environ["PYTHONPYCACHEPREFIX"] = folder
            if (
                arguments.cpu or not arguments.river
            ):  # Idle BLAS threads spin, which costs no wall time.
                os.environ["OPENBLAS_NUM_THREADS"] = "1"
            clock = children_cpu if arguments.cpu else time.perf_counter
            if arguments.river:
                against_river(Path(folder), arguments.scale, clock)
            else:
                against_wabbit(Path(folder), arguments.scale, arguments.rounds)
