"""What the engine and its snapshots cost: `python -m benchmarks.engine`.

Times are CPU time, so that other programs on the machine disturb them little.
"""

import copy
import functools
import gc
import json
import pickle
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

import streamnb
from streamnb.engine import decode_entry, decode_record, encode_entry
from streamnb.models import MODELS
from streamnb.snapshot import from_bytes, to_bytes

RECORDS = 10_000
DELAY = 1000  # records between an event and its late label


def seconds(function):
    start = time.thread_time()
    function()
    return time.thread_time() - start


def fastest(functions, rounds=5):
    """The least time of each, taken in turns."""
    return np.min([[seconds(function) for function in functions] for _ in range(rounds)], axis=0)


def show(title, heading, rows):
    print(f"\n{title}\n")
    for row in [heading, ["---"] + ["--:"] * (len(heading) - 1), *rows]:
        print("| " + " | ".join(row) + " |", flush=True)


def examples(kind, count, width=20):
    rng = random.Random(0)
    for _ in range(count):
        label = rng.randrange(2)
        words = [f"w{int(rng.paretovariate(0.4)) % 50_000 + label}" for _ in range(width)]
        if kind == "categorical":
            fields = {f"f{j}": word[:3] for j, word in enumerate(words)}
        elif kind in ("gaussian", "auto"):
            fields = {f"f{j}": rng.gauss(label, 2) for j in range(width)}
        else:
            fields = {"text": " ".join(words)}
        yield decode_record(json.dumps(fields).encode()), label


def per_record(kind):
    pairs = list(examples(kind, RECORDS))
    labelled = [x | {"label": y} for x, y in pairs]
    identified = [record | {"id": f"e{n}"} for n, record in enumerate(labelled)]
    events = [x | {"id": f"e{n}"} for n, (x, _) in enumerate(pairs)]
    labels = [{"id": f"e{n}", "label": y} for n, (_, y) in enumerate(pairs)]
    both = [record for pair in zip(events[DELAY:], labels, strict=False) for record in pair]
    late = events[:DELAY] + both + labels[-DELAY:]

    def bare():
        model = MODELS[kind]()
        for x, y in pairs:
            model.predict_proba_one(x)
            model.learn_one(x, y)

    def process(records):
        engine = streamnb.Engine(MODELS[kind]())
        for record in records:
            engine.process(record)

    def journal():
        engine = streamnb.Engine(MODELS[kind]())
        for record in labelled:
            engine.apply(decode_entry(encode_entry(engine.assess(record).entry)))

    runs = [functools.partial(process, records) for records in (labelled, identified, late)]
    base, *others = fastest([bare, *runs, journal]) / RECORDS * 1e6
    return [kind, f"{base:.2f}", *[f"{cost:.2f} ({cost / base:.2f}x)" for cost in others]]


def peak_bytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
        1 if sys.platform == "darwin" else 1024
    )


def waiting(count):
    """Fills a table of this size, saves and loads it, and then sends half as many again."""
    pairs = list(examples("gaussian", 1000))
    engine = streamnb.Engine(streamnb.GaussianNB(), max_waiting=count)
    for x, y in pairs:
        engine.process(x | {"label": y})
    calls = np.ones(count + count // 2)

    def feed(engine, start, stop):
        for n in range(start, stop):
            record = pairs[n % 1000][0] | {"id": f"{n:032x}"}
            begun = time.thread_time()
            engine.process(record, n / 100)
            calls[n] = time.thread_time() - begun

    empty = peak_bytes()
    feed(engine, 0, count)
    assert engine.stats()["waiting"] == count
    found = {"Filling it (s)": calls[:count].sum(), "Its memory (MB)": (peak_bytes() - empty) / 1e6}
    found["A full garbage collection of the process (ms)"] = fastest([gc.collect])[0] * 1e3
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "engine")
        found["`save` (s)"] = seconds(functools.partial(streamnb.save, engine, path))
        found["The file (MB)"] = path.stat().st_size / 1e6
        found["`digest` (s)"] = seconds(engine.digest)
        digest = engine.digest()
        del engine
        start = time.thread_time()
        engine = streamnb.load(path)
        found["`load` (s)"] = time.thread_time() - start
    assert engine.digest() == digest
    feed(engine, count, len(calls))
    found["Peak of the whole process (MB)"] = peak_bytes() / 1e6
    found["Median call (µs)"] = np.median(calls) * 1e6
    found["p99.9 call (µs)"] = np.quantile(calls, 0.999) * 1e6
    found["Slowest call (ms)"] = calls.max() * 1e3
    plain = {event: event for event in engine.capture().in_memory()}
    found["`capture` (ms)"], found["Copying a dict of those in memory (ms)"] = (
        fastest([engine.capture, plain.copy]) * 1e3
    )
    return found


def large_model(kind):
    model, rng = MODELS[kind](), random.Random(0)
    for n in range(2000 if kind != "auto" else 1000):
        if kind == "gaussian":
            model.learn_one({f"f{j}": rng.random() for j in range(1000)}, n % 100)
        else:
            model.learn_one({"text": " ".join(f"w{n * 500 + j}" for j in range(500))}, n % 2)
    engine, state, data = streamnb.Engine(model), model.to_state(), to_bytes(model)
    pickled = pickle.dumps(model)
    capture, plain, save, dumps, load, loads = 1e3 * fastest(
        [
            engine.capture,
            lambda: copy.deepcopy(state),
            lambda: to_bytes(model),
            lambda: pickle.dumps(model),
            lambda: from_bytes(data),
            lambda: pickle.loads(pickled),
        ]
    )
    pairs = [(capture, plain), (save, dumps), (load, loads)]
    return [
        kind,
        f"{len(data) / 1e6:.1f}",
        *[f"{ours:.1f} ({ours / peer:.2f}x)" for ours, peer in pairs],
    ]


def import_seconds(modules, cache):
    """From cached bytecode, as after `pip install`, whatever the environment says of writing it."""
    timed = f"import time; t = time.thread_time(); import {modules}; print(time.thread_time() - t)"
    command = [sys.executable, "-E", "-X", f"pycache_prefix={cache}", "-c", timed]
    return float(subprocess.check_output(command))


def main():
    # First, because a child's peak memory starts at its parent's.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        small, large = pool.map(waiting, [100_000, 1_000_000])
    show(
        "µs to predict and learn one example of 20 fields or words, and the ratio to the model",
        ["Model", "Model alone", "`process`", "With an id", "Event, late label", "By the journal"],
        map(per_record, MODELS),
    )
    show(
        "A table of waiting events, each of 20 numbers and an id of 32 characters",
        ["Events", "100,000", "1,000,000", "Grows by"],
        [[n, f"{small[n]:.2f}", f"{large[n]:.2f}", f"{large[n] / small[n]:.1f}x"] for n in small],
    )
    show(
        "ms for a model of up to a million tokens, or of 1,000 fields and 100 classes",
        ["Model", "MB", "`capture` (to a copy)", "Save (to pickle)", "Load (to pickle)"],
        map(large_model, ["auto", "gaussian", "multinomial"]),
    )
    with tempfile.TemporaryDirectory() as cache:
        # The package alone loads nothing until a name is asked for.
        sides = "streamnb; streamnb.NaiveBayes", "numpy, river.base"
        rounds = [[import_seconds(side, cache) for side in sides] for _ in range(9)]
    ours, base = (statistics.median(times) * 1e3 for times in zip(*rounds, strict=True))
    show(
        "ms to import",
        ["`streamnb.NaiveBayes`", "`numpy, river.base`", "Slower by"],
        [[f"{ours:.0f}", f"{base:.0f}", f"{ours / base:.2f}x"]],
    )


if __name__ == "__main__":
    main()
