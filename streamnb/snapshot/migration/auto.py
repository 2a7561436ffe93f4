"""What `NaiveBayes` learned, from earlier formats."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...models.auto.drift import Drift
from ...models.auto.parsed import given_kind
from ...models.auto.stack import CHANNELS
from ...models.auto.tuning import TREES
from ...stats.arrays import State

# Format 1 stored the weights of all views in one array, in this order.
FORMAT_1_CHANNELS = [
    *("presence", "normal", "histogram", "category", "words", "pairs", "triples"),
    *("words, damped", "pairs, damped", "triples, damped", "recent", "latest"),
]
MISTAKES_BEHIND_A_WEIGHT = 200.0  # About how far back format 1's steps reached.


def auto_from_format_1(learned: State, settings: dict[str, Any]) -> State:
    """Format 2 stores each view, and its weights, by name. It gives `settings` the new ones.

    Only what format 1 knew of its last few records goes: the run of labels and the short memories.
    The trees and the token weights start empty.
    """
    numbers, tallies = learned.pop("numbers"), learned.pop("tallies")
    parts = {
        "fields": learned.pop("presence") | {"records": tallies[:1]},
        "terms": learned.pop("counted"),
        "histogram": numbers["histogram"],
        "normal": numbers["normals"][0],
    }
    # It predicted with the weights as they stood, so their averages start there.
    weight, squares, _ = np.transpose(learned.pop("evidence")["weights"], (2, 1, 0))
    mistakes = np.where(squares > 0, MISTAKES_BEHIND_A_WEIGHT, 0.0)
    cells = np.stack([weight, squares, weight, mistakes], axis=-1)
    mixer = dict(zip(FORMAT_1_CHANNELS, cells, strict=True))
    mixer["tail"] = np.zeros_like(mixer["histogram"])
    # Two views had no weights of their own, and used rows that others left free.
    mixer["class size"] = mixer["presence"]
    if "count" in (settings["fields"] or {}).values():
        is_count = [given_kind(name, settings["fields"]) == "count" for name in learned["fields"]]
        parts["poisson"], mixer["poisson"] = parts["normal"]["moments"], mixer["normal"].copy()
        mixer["poisson"][1:, 1][~np.array(is_count, bool)] = 0.0
        mixer["normal"][1:, 1][is_count] = 0.0
    del learned["pacer"], mixer["recent"], mixer["latest"]
    # The second mix starts as the old model, and as settled, or a few labels would swing it.
    behind = min(MISTAKES_BEHIND_A_WEIGHT, learned["examples"])
    second_mix = {
        name: np.array([[rule.first, behind, rule.first, behind]])
        for name, rule in CHANNELS.items()
    }
    settings["trees"] = TREES
    generation = {"classes": learned["classes"]["weights"], "parts": parts, "weights": mixer}
    generation["corrections"] = {"weights": second_mix}
    return learned | {
        "tallies": tallies[1:],
        "drift": Drift().state(),
        "generations": [generation],
    }
