"""NaiveBayes under what real streams add: junk fields, rare classes, merges, corrections."""

from __future__ import annotations

import random
import uuid
from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime
from statistics import fmean
from typing import Any

from streamnb import NaiveBayes

from ..streams import Rows, read_stream
from ..tables import heading, row
from .scoring import predictions, score

Extra = Callable[[dict[str, Any], int, random.Random], dict[str, Any]]


def seconds(i: int, rng: random.Random) -> int:
    return 1_700_000_000 + 60 * i + rng.randrange(60)


EXTRAS: dict[str, Extra] = {
    "Five copies of the first field": lambda x, i, rng: dict.fromkeys(
        [f"copy {k}" for k in range(5)], next(iter(x.values()))
    ),
    "Twenty fields of noise": lambda x, i, rng: {f"noise {k}": rng.gauss(0, 1) for k in range(20)},
    "A unique id": lambda x, i, rng: {"id": str(uuid.UUID(int=rng.getrandbits(128)))},
    "A timestamp, as a number": lambda x, i, rng: {"at": seconds(i, rng)},
    "A timestamp, as text": lambda x, i, rng: {
        "at": str(datetime.fromtimestamp(seconds(i, rng), UTC))
    },
}


def junk_fields(streams: dict[str, Rows]) -> None:
    heading("Added fields", "Added", "Accuracy, mean points", "Worst", "Log loss, mean", "Worst")
    streams = {name: rows for name, rows in streams.items() if len(rows) > 1000}
    plain = {name: score(NaiveBayes(), rows) for name, rows in streams.items()}
    for title, extra in EXTRAS.items():
        points, losses = {}, {}
        for name, rows in streams.items():
            rng = random.Random(0)
            added = [({**x, **extra(x, i, rng)}, y) for i, (x, y) in enumerate(rows)]
            result = score(NaiveBayes(), added)
            points[name] = 100 * (result.accuracy - plain[name].accuracy)
            losses[name] = result.log_loss / plain[name].log_loss - 1
        low, high = min(points, key=points.__getitem__), max(losses, key=losses.__getitem__)
        accuracy = f"{fmean(points.values()):+.2f}", f"{points[low]:+.1f} ({low})"
        row(title, *accuracy, f"{fmean(losses.values()):+.1%}", f"{losses[high]:+.0%} ({high})")


def thinned(rows: Rows, share: float, seed: int = 0) -> tuple[Rows, Any]:
    """The two commonest classes, the second cut down to this share, in a random order."""
    (common, count), (rare, _) = Counter(y for _, y in rows).most_common(2)
    rng = random.Random(seed)
    kept = rng.sample([r for r in rows if r[1] == rare], round(count * share / (1 - share)))
    kept += [r for r in rows if r[1] == common]
    return rng.sample(kept, len(kept)), rare


def rare_classes(names: list[str]) -> None:
    heading("A rare class: summed probability over its count", "Stream", "At 1%", "At 0.2%")
    for name in names:
        rows, cells = read_stream(name), []
        if Counter(y for _, y in rows).most_common(1)[0][1] < 10_000:
            continue
        for share in (0.01, 0.002):
            kept, rare = thinned(rows, share)
            summed = sum(p.get(rare, 0) for p, _ in predictions(NaiveBayes(), kept, "prompt"))
            count = sum(y == rare for _, y in kept)
            cells.append(f"{summed / count:.2f} ({count})")
        row(name, *cells)


def taught(rows: Rows) -> NaiveBayes:
    model = NaiveBayes()
    model.learn_many([x for x, _ in rows], [y for _, y in rows])
    return model


def merged(rows: Rows) -> NaiveBayes:
    model = NaiveBayes()
    for part in range(4):
        model.merge(taught(rows[part::4]))
    return model


def corrected(rows: Rows) -> NaiveBayes:
    """One label in twenty is first learned wrong, and put right 100 records later."""
    model, rng = NaiveBayes(), random.Random(0)
    given = [rng.choice(rows)[1] if rng.random() < 0.05 else y for _, y in rows]
    for i in range(len(rows) + 100):
        if i < len(rows):
            model.learn_one(rows[i][0], given[i])
        if i >= 100 and given[i - 100] != rows[i - 100][1]:
            model.unlearn_one(rows[i - 100][0], given[i - 100])
            model.learn_one(*rows[i - 100])
    return model


def approximations(streams: dict[str, Rows]) -> None:
    columns = "Accuracy, mean points", "Worst", "Mean change in the true class's probability"
    heading("Against one clean pass, on a held-out 30%", "Model", *columns)
    for title, make in {"Four parts, merged": merged, "5% of labels corrected": corrected}.items():
        points, changes = [], []
        for rows in streams.values():
            rows = random.Random(0).sample(rows, len(rows))
            cut = len(rows) * 7 // 10
            clean, other, held = taught(rows[:cut]), make(rows[:cut]), rows[cut:]
            gains = [(other.predict_one(x) == y) - (clean.predict_one(x) == y) for x, y in held]
            points.append(100 * fmean(gains))
            pairs = [[m.predict_proba_one(x).get(y, 0) for m in (clean, other)] for x, y in held]
            changes.append(fmean(abs(a - b) for a, b in pairs))
        row(title, f"{fmean(points):+.2f}", f"{min(points):+.1f}", f"{fmean(changes):.3f}")
