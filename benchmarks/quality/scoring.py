"""Runs a model over a stream in each order of arrival, and scores its predictions."""

from __future__ import annotations

import random
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from ..streams import Rows

Answer = tuple[dict[Any, float], Any]  # The probabilities, and the true label.
FLOOR = 1e-4  # Of a probability, so that a class's first record does not decide the log loss.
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


def predictions(model: Any, rows: Rows, order: str, seed: int = 0) -> Iterator[Answer]:
    if order in ("prompt", "late"):
        delay = min(500, len(rows) // 10) if order == "late" else 0
        for i, (x, y) in enumerate(rows):
            yield model.predict_proba_one(x), y
            if i >= delay:
                model.learn_one(*rows[i - delay])
        return
    cut = len(rows) * 7 // 10
    blocks = {"frozen": 0, "sorted": 1, "blocks": 4}[order]
    rows = random.Random(seed).sample(rows, len(rows)) if blocks else rows
    lesson = list(enumerate(rows[:cut]))
    if blocks:
        lesson.sort(key=lambda entry: (entry[0] * blocks // cut, str(entry[1][1])))
    for _, (x, y) in lesson:
        model.learn_one(x, y)
    for x, y in rows[cut:]:
        yield model.predict_proba_one(x), y


def score(model: Any, rows: Rows, order: str = "prompt", seed: int = 0) -> Score:
    return scored(predictions(model, rows, order, seed))


def scored(answers: Iterable[Answer]) -> Score:
    """Records that came before any label are not scored."""
    table = [
        (max(chances.values()), max(chances, key=chances.get) == y, chances.get(y, 0), len(chances))
        for chances, y in answers
        if chances
    ]
    claimed, right, of_truth, classes = np.array(table, float).T
    gaps = np.bincount(np.minimum(claimed * 10, 9).astype(int), claimed - right)
    sure = (claimed >= 0.99) & (classes > 1)
    return Score(
        float(right.mean()),
        float(-np.log(np.maximum(of_truth, FLOOR)).mean()),
        float(np.abs(gaps).sum() / len(table)),
        int(sure.sum()),
        int(right[sure].sum()),
    )
