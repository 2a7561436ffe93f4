"""Runs a model over a stream in each order of arrival, and scores its predictions."""

from __future__ import annotations

import random
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ..streams import Rows

ORDERS = {
    "prompt": "Each label at once",
    "late": "Labels 500 records late",
    "frozen": "Learn the first 70%, then only predict",
    "sorted": "Learn a random 70% sorted by class",
    "blocks": "The same, in four sorted blocks",
}


class Score(NamedTuple):
    """`sure` counts the predictions that claimed 0.99 with two or more classes known."""

    accuracy: float
    log_loss: float
    calibration_error: float
    sure: int
    sure_and_right: int


def predictions(model: Any, rows: Rows, order: str) -> Iterator[tuple[dict[Any, float], Any]]:
    if order in ("prompt", "late"):
        delay = min(500, len(rows) // 10) if order == "late" else 0
        for i, (x, y) in enumerate(rows):
            yield model.predict_proba_one(x), y
            if i >= delay:
                model.learn_one(*rows[i - delay])
        return
    cut = len(rows) * 7 // 10
    blocks = {"frozen": 0, "sorted": 1, "blocks": 4}[order]
    rows = random.Random(0).sample(rows, len(rows)) if blocks else rows
    lesson = list(enumerate(rows[:cut]))
    if blocks:
        lesson.sort(key=lambda entry: (entry[0] * blocks // cut, str(entry[1][1])))
    for _, (x, y) in lesson:
        model.learn_one(x, y)
    for x, y in rows[cut:]:
        yield model.predict_proba_one(x), y


def score(model: Any, rows: Rows, order: str = "prompt") -> Score:
    """Records that came before any label are not scored. Probabilities are floored at 1e-15."""
    table = [
        (max(chances.values()), max(chances, key=chances.get) == y, chances.get(y, 0), len(chances))
        for chances, y in predictions(model, rows, order)
        if chances
    ]
    claimed, right, of_truth, classes = np.array(table, float).T
    gaps = np.bincount(np.minimum(claimed * 10, 9).astype(int), claimed - right)
    sure = (claimed >= 0.99) & (classes > 1)
    return Score(
        float(right.mean()),
        float(-np.log(np.maximum(of_truth, 1e-15)).mean()),
        float(np.abs(gaps).sum() / len(table)),
        int(sure.sum()),
        int(right[sure].sum()),
    )
