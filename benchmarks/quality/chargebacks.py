"""The fraud example of the manual, with its chargebacks sent at once or a week's at a time."""

from __future__ import annotations

import runpy
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

import numpy as np
from sklearn.metrics import average_precision_score

from streamnb import Engine, NaiveBayes

from ..tables import heading, row

EXAMPLE = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "fraud_log.py"))
DAY, WEEK = 86_400, timedelta(days=7)
WELL_FILLED = 100  # Payments in a tenth. With fewer, chance alone misses by 0.1 too often.


def forecasts(weekly: bool, seed: int) -> Iterator[tuple[int, float, bool]]:
    """Each payment's day, its probability of fraud, and whether it was one."""
    events, frauds = [], set()
    for payment in EXAMPLE["made_up"](seed):
        at, reported = payment.pop("at"), payment.pop("reported")
        events.append((at, payment))
        if reported is not None:
            frauds.add(payment["id"])
            reported += WEEK - (reported - EXAMPLE["START"]) % WEEK if weekly else timedelta(0)
            events.append((reported, {"id": payment["id"], "label": "fraud"}))
    engine = Engine(NaiveBayes(), time="at", default_label="fine", label_wait=14 * DAY)
    for at, fields in sorted(events, key=lambda event: event[0]):
        outcome = engine.process({"at": at, **fields})
        if "label" not in fields and outcome.prediction is not None:
            day = (at - EXAMPLE["START"]).days
            yield day, outcome.probabilities["fraud"], fields["id"] in frauds


def replayed(weekly: bool, seed: int) -> tuple[float, float]:
    """The average precision, and the largest gap between a tenth's claim and its share of fraud."""
    _, claimed, truth = np.array(list(forecasts(weekly, seed))).T
    tenths = np.minimum(claimed * 10, 9).astype(int)
    sizes, gaps = np.bincount(tenths), np.bincount(tenths, claimed - truth)
    filled = sizes >= WELL_FILLED
    return average_precision_score(truth, claimed), np.abs(gaps[filled] / sizes[filled]).max()


def report(seeds: range) -> None:
    title = "The fraud example: average precision / worst tenth's calibration"
    heading(title, "Seed", "Chargebacks sent at once", "Sent weekly")
    for seed in seeds:
        row(seed, *["{:.3f} / {:.3f}".format(*replayed(weekly, seed)) for weekly in (False, True)])
