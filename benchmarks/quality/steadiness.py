"""Whether the probabilities hold still, however the labels are ordered, sampled and weighted."""

from __future__ import annotations

import random
from collections.abc import Iterator
from typing import Any

import numpy as np

from streamnb import NaiveBayes

from ..streams import Rows, read_stream, stream_names
from ..tables import heading, row
from .stresses import thinned

BATCH = 5000
DELIVERIES = {
    "mixed": "As they came",
    "weighted": "A tenth of the negatives, with w=10",
    "batched": "Positives after every 5,000 records",
}


def applications(count: int, share: float, seed: int) -> Rows:
    """Made-up loan applications, of which this share default. Two fields matter together."""
    rng, rows = random.Random(seed), []
    for _ in range(count):
        bad = rng.random() < share
        income = rng.lognormvariate(10 - 0.3 * bad, 0.6)
        x = {
            "income": income,
            "debt": income * rng.lognormvariate(0.6 * bad - 1, 0.5),
            "age": int(rng.gauss(48 - 6 * bad, 13)),
            "times late": int(rng.expovariate(0.7 if bad else 2)),
            "home": rng.choices(["rent", "own", "family"], [6, 3, 1] if bad else [4, 5, 1])[0],
        }
        rows.append((x, bad))
    return rows


def delivered(
    rows: Rows, positive: Any, how: str, seed: int
) -> Iterator[tuple[int, Any, Any, int]]:
    """Each record that is learned, after its place in the stream and before its weight."""
    rng, order = random.Random(seed), list(range(len(rows)))
    if how == "batched":
        order.sort(key=lambda i: (i // BATCH, rows[i][1] == positive))
    for place, i in enumerate(order):
        x, y = rows[i]
        if how != "weighted" or y == positive:
            yield place, x, y, 1
        elif rng.random() < 0.1:
            yield place, x, y, 10


def swing(rows: Rows, positive: Any, how: str, seed: int, moments: int = 40) -> tuple[float, float]:
    """The least and the most mean probability over the true rate, in the stream's second half.

    The mean is over a held-out fifth, each class weighted by its share of the whole stream.
    """
    lesson, held = rows[: len(rows) * 4 // 5], rows[len(rows) * 4 // 5 :]
    rate = np.mean([y == positive for _, y in rows])
    records, truth = [x for x, _ in held], np.array([y == positive for _, y in held])
    places = np.linspace(len(lesson) / 2, len(lesson) - 100, moments).tolist()
    model, ratios = NaiveBayes(), []
    for place, x, y, weight in delivered(lesson, positive, how, seed):
        model.learn_one(x, y, weight)
        if places and place >= places[0]:
            del places[0]
            chances = model.predict_proba_many(records)[:, model.classes_.index(positive)]
            ratios.append(chances[truth].mean() + chances[~truth].mean() * (1 - rate) / rate)
    return min(ratios), max(ratios)


def report(seeds: range) -> None:
    heading("Mean probability over the true rate, at 40 moments", "Stream", *DELIVERIES.values())
    cases: dict[str, list[tuple[Rows, Any]]] = {
        f"Loans, {share:.0%}": [(applications(100_000, share, seed), True) for seed in seeds]
        for share in (0.05, 0.25)
    }
    for name, share in [("adult", 0.07), ("adult", 0.23), ("shuttle", 0.06)]:
        if name in stream_names():
            cases[f"{name}, {share:.0%}"] = [thinned(read_stream(name), share, s) for s in seeds]
    for title, runs in cases.items():
        cells = []
        for how in DELIVERIES:
            swings = np.array([swing(*run, how, seed) for seed, run in enumerate(runs)])
            cells.append(f"{swings.min():.2f} to {swings.max():.2f}")
        row(title, *cells)
