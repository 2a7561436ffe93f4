"""The Fraud Detection Handbook's payments, replayed raw, beside its own published figures.

The folder of streams holds them as payments.parquet, and the ids of its test week as
payments_scored.parquet.
"""

from __future__ import annotations

import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, roc_auc_score

from streamnb import NaiveBayes

from ..streams import FOLDER
from ..tables import heading, row

LOG, SCORED = FOLDER / "payments.parquet", FOLDER / "payments_scored.parquet"
PUBLISHED = {
    "logistic regression": (0.871, 0.606),
    "XGBoost": (0.862, 0.639),
    "random forest": (0.867, 0.658),
}
DELAYED = [LOG, "--label", "fraud", "--time", "at", "--delay", "7d"]
NO_HISTORY = ["--field", "customer=category,terminal=category"]


def figures(chances: dict[int, float]) -> tuple[float, float, float]:
    """ROC AUC, average precision and the summed probability, from each id's probability."""
    truth = pd.read_parquet(LOG).set_index("id")["fraud"][pd.read_parquet(SCORED)["id"]]
    claimed = [chances[id] for id in truth.index]
    return roc_auc_score(truth, claimed), average_precision_score(truth, claimed), sum(claimed)


def replayed(folder: Path, *options: Any) -> tuple[dict[int, float], float]:
    """Each id's probability of fraud, and the microseconds of processor time that a record took."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    command = [sys.executable, "-m", "streamnb.consumers.cli", "replay", *options]
    subprocess.run(
        [*command, "--predictions", folder / "out.jsonl"], check=True, capture_output=True
    )
    seconds = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before
    with (folder / "out.jsonl").open() as lines:
        chances = {p["id"]: p["probabilities"].get("1", 0.0) for p in map(json.loads, lines)}
    return chances, 1e6 * seconds / len(chances)


def only_frauds_reported(folder: Path) -> list[Any]:
    log = pd.read_parquet(LOG)
    frauds = log.loc[log.pop("fraud") == 1, ["id", "at"]]
    log.to_parquet(folder / "events.parquet")
    frauds.assign(at=frauds["at"] + pd.Timedelta(days=7)).to_parquet(folder / "frauds.parquet")
    labels = ["--labels", folder / "frauds.parquet", "--labels-mean", "1", "--default-label", "0"]
    return [folder / "events.parquet", "--time", "at", "--label-wait", "8d", *labels]


def bytes_an_entity(count: int = 1_000_000) -> float:
    def resident() -> int:
        return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()

    model = NaiveBayes(fields={"card": "entity"}, max_tokens=100, trees=0)
    X, y = np.column_stack([np.arange(count), np.arange(count) % 97 + 0.5]), np.arange(count) % 2
    frame, before = pd.DataFrame(X, columns=["card", "amount"]), resident()
    for start in range(0, count, 10_000):
        model.learn_many(frame[start : start + 10_000], y[start : start + 10_000])
    return (resident() - before) / count


def report() -> None:
    if not LOG.exists():
        print(f"\n{LOG} is absent, so the payments are left out.")
        return
    size = bytes_an_entity()
    columns = "ROC AUC", "Average precision", "Summed probability", "µs a payment"
    heading("The handbook's payments: its test week, with 385 frauds", "Model", *columns)
    for name, (auc, precision) in PUBLISHED.items():
        row(f"Its {name}, on 15 hand-built features", auc, precision, "", "")
    with tempfile.TemporaryDirectory() as name:
        runs = {
            "streamnb": DELAYED,
            "With only the frauds reported": only_frauds_reported(Path(name)),
            "With no history": [*DELAYED, *NO_HISTORY],
        }
        for title, options in runs.items():
            chances, microseconds = replayed(Path(name), *options)
            auc, precision, total = figures(chances)
            row(title, f"{auc:.3f}", f"{precision:.3f}", f"{total:.0f}", f"{microseconds:.1f}")
    print(f"\nA million entities with one number take {size:.0f} bytes each.")
