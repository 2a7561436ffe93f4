"""Side-by-side timing, by CPU time. Rivals take turns, and each keeps its best round."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

from ..streams import Rows

ROUNDS = 5
SECONDS_A_ROUND = 0.1


def seconds(work: Callable[[], Any]) -> float:
    start = time.thread_time()
    work()
    return time.thread_time() - start


def best_seconds(*works: Callable[[], Any]) -> list[float]:
    rounds = [[seconds(work) for work in works] for _ in range(ROUNDS)]
    return [min(times) for times in zip(*rounds, strict=True)]


def serve(model: Any, rows: Rows) -> float:
    """Microseconds a record to predict and then learn, on as many rows as a round has time for."""
    done, deadline, start = 0, time.perf_counter() + SECONDS_A_ROUND, time.thread_time()
    for first in range(0, len(rows), 20):
        for x, y in rows[first : first + 20]:
            model.predict_proba_one(x)
            model.learn_one(x, y)
        done = min(first + 20, len(rows))
        if time.perf_counter() > deadline:
            break
    return 1e6 * (time.thread_time() - start) / done


def fetched(rows: Rows) -> Rows:
    """Into the processor's cache, or the first rival would pay for the others."""
    for x, _ in rows:
        list(x.items())
    return rows


def per_record(rows: Rows, *models: Any, warm_up: int = 500) -> list[float]:
    """Each model learns the first rows, then serves a new part of the rest in each round."""
    warm_up = min(warm_up, len(rows) // 2)
    for model in models:
        for x, y in rows[:warm_up]:
            model.learn_one(x, y)
    size = (len(rows) - warm_up) // ROUNDS
    parts = [rows[warm_up + i * size :][:size] for i in range(ROUNDS)]
    rounds = [[serve(model, fetched(part)) for model in models] for part in parts]
    return [min(times) for times in zip(*rounds, strict=True)]


def figure(value: float) -> str:
    if value < 0.3:
        return f"{value:.3f}"
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"


def ratio(slow: float, fast: float) -> str:
    return f"{slow / fast:,.0f}x" if slow >= 10 * fast else f"{slow / fast:.2f}x"
