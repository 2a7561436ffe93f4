"""NaiveBayes after a sudden change, and with a rare tail."""

from __future__ import annotations

import random
from statistics import fmean

from streamnb import NaiveBayes

from ..streams import Rows
from ..tables import heading, row
from .corpus import shuffled
from .stresses import taught

SOON, LATER = 500, 1500


def after_renaming(rows: Rows, seed: int) -> tuple[float, float]:
    """Accuracy 500 to 1,500 records after the classes trade names, and a new model's."""
    rows = shuffled(rows, seed)
    labels = sorted({y for _, y in rows})
    renamed = dict(zip(labels, labels[1:] + labels[:1], strict=True))
    accuracies = []
    for model in (taught(rows[:-LATER]), NaiveBayes()):
        right = []
        for x, y in rows[-LATER:]:
            right.append(model.predict_one(x) == renamed[y])
            model.learn_one(x, renamed[y])
        accuracies.append(fmean(right[SOON:]))
    return accuracies[0], accuracies[1]


def with_a_tail(count: int, seed: int) -> Rows:
    """Payments of which one in 1,000 is over 250, looks ordinary otherwise, and is always fraud."""
    rng, rows = random.Random(seed), []
    for _ in range(count):
        large, stolen = rng.random() < 0.001, rng.random() < 0.005
        x = {
            "amount": rng.uniform(250, 900) if large else min(rng.lognormvariate(3.5, 0.6), 220.0),
            "hour": rng.gauss(3 if stolen else 14, 3),
            "device": "new" if rng.random() < (0.8 if stolen else 0.05) else "known",
        }
        rows.append((x, large or stolen))
    return rows


def in_the_tail(seed: int, count: int = 50_000) -> float:
    """The probability of fraud for a large payment whose other fields speak against it."""
    x = {"amount": 500.0, "hour": 14.0, "device": "known"}
    return taught(with_a_tail(count, seed)).predict_proba_one(x)[True]


def report(streams: dict[str, Rows], seeds: range) -> None:
    title = "Every class renamed: accuracy 500 to 1,500 records later"
    heading(title, "Stream", "NaiveBayes", "A new model", "Worst seed, points")
    for name, rows in streams.items():
        if len(rows) > 2 * LATER:
            old, new = zip(*[after_renaming(rows, seed) for seed in seeds], strict=True)
            worst = 100 * min(a - b for a, b in zip(old, new, strict=True))
            row(name, f"{fmean(old):.3f}", f"{fmean(new):.3f}", f"{worst:+.1f}")
    heading("A rare tail that has always meant fraud", "Seed", "Its probability")
    for seed in seeds:
        row(seed, f"{in_the_tail(seed):.3f}")
