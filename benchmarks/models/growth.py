"""What a large vocabulary and an endless stream cost: time, memory and stalls."""

from __future__ import annotations

import gc
import resource
import time
import tracemalloc
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any

import numpy as np

from streamnb.models import MODELS
from streamnb.stats.arrays import reservations

from ..streams import Rows
from ..tables import heading, row
from . import shapes
from .timing import figure, per_record, ratio

COUNT_MODELS = ["multinomial", "complement", "bernoulli", "categorical"]
SIZES = (1000, 1_000_000)


def fitting(kind: str, rows: Rows) -> Rows:
    """For CategoricalNB, one token of each record as a category."""
    return [({"id": next(iter(x))}, y) for x, y in rows] if kind == "categorical" else rows


def filled(kind: str, words: list[str]) -> tuple[Any, float]:
    """A model in which both classes have met every word, and its bytes a word."""
    tracemalloc.start()
    model, others = MODELS[kind](), set(reservations)
    for y in (0, 1):
        if kind == "categorical":
            model.learn_many([{"id": token} for token in words], [y] * len(words))
        for first in range(0, len(words) * (kind != "categorical"), 100):
            model.learn_one(words[first : first + 100], y)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    # Large tables lie outside Python's allocator, and hold memory as far as they are written to.
    for address in set(reservations) - others:
        held += 8 * int(np.flatnonzero(np.frombuffer(reservations[address], np.int64, 2**23))[-1])
    return model, held / len(words)


def vocabulary() -> None:
    columns = (
        "1,000 tokens, µs",
        "A million",
        "Slower by",
        "If all are equally likely",
        "Bytes each",
    )
    heading("A large vocabulary, with 10 words a record and 2 classes", "Model", *columns)
    words = [shapes.word(rank) for rank in range(SIZES[1])]
    streams = [[shapes.bags(n, 10, 2, 20_000, zipf) for n in SIZES] for zipf in (True, False)]
    for kind in COUNT_MODELS:
        (small, _), (large, size) = (filled(kind, words[:n]) for n in SIZES)
        (few, many), (few_flat, many_flat) = (
            [
                per_record(fitting(kind, rows), model)[0]
                for model, rows in zip((small, large), pair, strict=True)
            ]
            for pair in streams
        )
        slower = ratio(many, few), ratio(many_flat, few_flat)
        row(MODELS[kind].__name__, figure(few), figure(many), *slower, f"{size:.0f}")


def novel(kind: str, i: int) -> dict[str, Any]:
    """A record that brings something new."""
    if kind == "gaussian":
        return {f"field {f}": (i * f) % 101 / 7 for f in range(10)}
    if kind == "categorical":
        return {"user": f"u{i}", "shop": f"s{i % 1000}", "day": i % 7}
    text = f"order {i * 7919:x} for item{i % 997} sent to city{i % 89}"
    return (
        {"text": text, "user": f"u{i}", "amount": i % 1009 / 8}
        if kind == "auto"
        else {"text": text}
    )


def endless(kind: str, count: int) -> tuple[list[float], float]:
    """The median, p99.9 and longest call in microseconds, and the process's peak megabytes.

    The longest is the CPU time of two records, so that other programs' turns do not count.
    """
    model, clock = MODELS[kind](), time.perf_counter_ns
    times, longest = np.zeros(min(count, 2_000_000), np.int32), 0
    gc.freeze()
    for first in range(0, count, 2):
        records = [(i, novel(kind, i)) for i in range(first, first + 2)]
        began = time.thread_time_ns()
        for i, x in records:
            start = clock()
            model.predict_proba_one(x)
            model.learn_one(x, i % 2)
            if i < len(times):
                times[i] = clock() - start
        longest = max(longest, time.thread_time_ns() - began)
    megabytes = peak_megabytes()
    return [*(np.quantile(times, [0.5, 0.999]) / 1e3).tolist(), longest / 1e3], megabytes


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def tails() -> None:
    columns = "Median, µs", "p99.9 / median", "Longest, ms", "Process, MB"
    heading("10 million records that keep bringing new words and ids", "Model", *columns)
    for kind in MODELS:
        with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
            (median, tail, longest), megabytes = pool.submit(endless, kind, 10_000_000).result()
        cells = figure(median), ratio(tail, median), figure(longest / 1e3), f"{megabytes:.0f}"
        row(MODELS[kind].__name__, *cells)


def scaling() -> None:
    heading(
        "Ten times as much: time a record", "Model", "Fields, 100 to 1,000", "Classes, 10 to 100"
    )
    for kind, model in MODELS.items():

        def cost(fields: int, classes: int, kind: str = kind) -> float:
            if kind in ("gaussian", "auto"):
                return per_record(shapes.numbers(fields, classes, 1500), MODELS[kind]())[0]
            if kind == "categorical":
                return per_record(shapes.categories(fields, classes, 1500), MODELS[kind]())[0]
            return per_record(shapes.bags(50_000, fields, classes, 1500), MODELS[kind]())[0]

        row(model.__name__, ratio(cost(1000, 2), cost(100, 2)), ratio(cost(20, 100), cost(20, 10)))
