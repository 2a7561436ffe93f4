"""What the trees cost in time, and how much memory a long or a many-class stream takes."""

from __future__ import annotations

import multiprocessing
import resource
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from streamnb import NaiveBayes

from ..streams import Rows
from ..tables import heading, row

CHUNK = 10_000


def microseconds(model: NaiveBayes, rows: Rows) -> float:
    start = time.process_time()
    for x, y in rows:
        model.predict_proba_one(x)
        model.learn_one(x, y)
    return (time.process_time() - start) / len(rows) * 1e6


def grown_megabytes(records: int, classes: int) -> float:
    """By how much the process's peak grows, on ten noisy numbers and an id that never repeats."""
    rng, model = np.random.default_rng(0), NaiveBayes()
    centres = rng.normal(size=(classes, 10)) / 2
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    for start in range(0, records, CHUNK):
        labels = rng.integers(classes, size=CHUNK)
        numbers = (centres[labels] + rng.normal(size=(CHUNK, 10))).tolist()
        for i, (values, y) in enumerate(zip(numbers, labels.tolist(), strict=True), start):
            model.learn_one({"id": f"e{i}", **dict(zip("abcdefghij", values, strict=True))}, y)
    return (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024


def report(streams: dict[str, Rows]) -> None:
    heading("Microseconds to predict and learn a record, best of 3", "Stream", "Default", "trees=0")
    for name, rows in streams.items():
        runs = [
            [microseconds(m, rows) for m in (NaiveBayes(), NaiveBayes(trees=0))] for _ in range(3)
        ]
        row(name, *[f"{best:.1f}" for best in np.min(runs, axis=0)])
    heading("Memory", "Records", "Classes", "MB")
    for records, classes in [(10_000_000, 2), (200_000, 1000)]:
        # A peak only rises, so each run needs a process that has had none.
        with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
            megabytes = pool.submit(grown_megabytes, records, classes).result()
        row(f"{records:,}", f"{classes:,}", f"{megabytes:.0f}")
