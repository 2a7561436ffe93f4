"""What `NaiveBayes` learned, from earlier formats."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...models.auto.record import given_kind
from ...stats.arrays import State

# Format 1 stored the weights of all views in one array, in this order.
FORMAT_1_CHANNELS = [
    *("presence", "normal", "histogram", "category", "words", "pairs", "triples"),
    *("words, damped", "pairs, damped", "triples, damped", "recent", "latest"),
]


def auto_from_format_1(learned: State, settings: dict[str, Any]) -> State:
    """Format 2 stores each view, and its weights, by name."""
    numbers, tallies = learned.pop("numbers"), learned.pop("tallies")
    parts = {
        "fields": learned.pop("presence") | {"records": tallies[:1]},
        "terms": learned.pop("counted"),
        "histogram": numbers["histogram"],
        **dict(zip(("normal", "recent", "latest"), numbers["normals"], strict=False)),
    }
    weights = np.moveaxis(learned.pop("evidence")["weights"], 1, 0)
    mixer = dict(zip(FORMAT_1_CHANNELS, weights, strict=True))
    # Three views had no weights of their own, and used rows that others left free.
    mixer["class size"] = mixer["presence"]
    if "count" in (settings["fields"] or {}).values():
        is_count = [given_kind(name, settings["fields"]) == "count" for name in learned["fields"]]
        parts["poisson"], mixer["poisson"] = parts["normal"]["moments"], mixer["normal"].copy()
        mixer["poisson"][1:, 1][~np.array(is_count, bool)] = 0.0
        mixer["normal"][1:, 1][is_count] = 0.0
    step_scale = learned.pop("pacer")
    if settings["half_life"] is None:
        del mixer["recent"], mixer["latest"]
    else:
        parts["last label"], mixer["last label"] = {"label": step_scale["label"]}, mixer["latest"]
    return learned | {
        "tallies": tallies[1:],
        "parts": parts,
        "mixer": mixer,
        "step scale": step_scale,
    }
