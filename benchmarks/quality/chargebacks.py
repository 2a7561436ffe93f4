"""The fraud example of the manual, with its chargebacks sent at once or a week's at a time."""

from __future__ import annotations

import random
import runpy
from pathlib import Path

import numpy as np
from sklearn.metrics import average_precision_score

from streamnb import Engine, NaiveBayes

from ..tables import heading, row

EXAMPLE = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "fraud_log.py"))
DAY, START = 86_400, 1_800_000_000
WELL_FILLED = 100  # Payments in a tenth. With fewer, chance alone misses by 0.1 too often.


def replayed(weekly: bool, seed: int) -> tuple[float, float]:
    """The average precision, and the largest gap between a tenth's claim and its share of fraud."""
    rng, count, days = random.Random(seed), EXAMPLE["PAYMENTS"], EXAMPLE["DAYS"]
    events, frauds = [], set()
    for number in range(count):
        at, is_fraud = number * days * DAY / count, rng.random() < EXAMPLE["FRAUD_SHARE"]
        events.append((at, number, EXAMPLE["payment"](rng, is_fraud)))
        if is_fraud:
            frauds.add(number)
            at += rng.uniform(1, 10) * DAY
            events.append(
                (at - at % (7 * DAY) + 7 * DAY if weekly else at, number, {"label": "fraud"})
            )
    engine = Engine(NaiveBayes(), default_label="fine", label_wait=14 * DAY)
    scored = []
    for at, number, fields in sorted(events, key=lambda event: event[0]):
        outcome = engine.process({"id": number, **fields}, time=START + at)
        if "label" not in fields and outcome.prediction is not None:
            scored.append((outcome.probabilities["fraud"], number in frauds))
    claimed, truth = np.array(scored).T
    tenths = np.minimum(claimed * 10, 9).astype(int)
    sizes, gaps = np.bincount(tenths), np.bincount(tenths, claimed - truth)
    filled = sizes >= WELL_FILLED
    return average_precision_score(truth, claimed), np.abs(gaps[filled] / sizes[filled]).max()


def report(seeds: range) -> None:
    title = "The fraud example: average precision / worst tenth's calibration"
    heading(title, "Seed", "Chargebacks sent at once", "Sent weekly")
    for seed in seeds:
        row(seed, *["{:.3f} / {:.3f}".format(*replayed(weekly, seed)) for weekly in (False, True)])
