"""The streams that quality is measured on, in three groups that were fixed before any tuning."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterable
from functools import cache
from itertools import islice
from typing import Any

from river import datasets
from river.datasets import synth
from sklearn import datasets as bundled

from ..streams import Rows, read_stream, stream_names

RECORDS = 20_000
GENERATED_RECORDS = 10_000

# The model's constants are chosen on these. Every other public stream is held out.
TUNING = {
    *("adult", "elec2", "employee_access", "letter", "nsl_kdd", "nursery", "outdoor", "pima"),
    *("spambase", "banking77", "rt_polarity"),
}


def from_scikit_learn(load: Callable[[], Any]) -> Rows:
    data = load()
    rows = [
        ({f"x{f}": value for f, value in enumerate(values)}, label)
        for values, label in zip(data.data.tolist(), data.target.tolist(), strict=True)
    ]
    return shuffled(rows, 0)


def from_river(stream: Iterable[tuple[dict[Any, Any], Any]]) -> Rows:
    return [
        ({str(name): float(value) for name, value in x.items()}, int(y))
        for x, y in islice(stream, GENERATED_RECORDS)
    ]


FURTHER: dict[str, Callable[[], Rows]] = {
    "breast_cancer": lambda: from_scikit_learn(bundled.load_breast_cancer),
    "digits": lambda: from_scikit_learn(bundled.load_digits),
    "wine": lambda: from_scikit_learn(bundled.load_wine),
    "bananas": lambda: from_river(datasets.Bananas()),
    "agrawal": lambda: from_river(synth.Agrawal(2, seed=0, perturbation=0.05)),
    "waveform": lambda: from_river(synth.Waveform(seed=0)),
    "moving_plane": lambda: from_river(synth.Hyperplane(0, 10, 5, mag_change=0.01)),
    "moving_blobs": lambda: from_river(
        synth.RandomRBFDrift(0, 0, n_classes=4, change_speed=0.001, n_drift_centroids=25)
    ),
}


@cache
def stream(name: str) -> Rows:
    return FURTHER[name]() if name in FURTHER else read_stream(name, RECORDS)


def group_of(name: str) -> str:
    return "further" if name in FURTHER else "tuning" if name in TUNING else "held out"


def public(text: bool) -> list[str]:
    return [name for name in stream_names() if is_text(stream(name)) == text]


def is_text(rows: Rows) -> bool:
    return "text" in rows[0][0]


def shuffled(rows: Rows, seed: int) -> Rows:
    return random.Random(seed).sample(rows, len(rows))
