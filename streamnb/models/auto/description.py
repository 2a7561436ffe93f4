"""What a NaiveBayes model has learned, for people to read."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...stats.arrays import State
from ...stats.keys import distinct_names
from ...stats.telling import most_telling
from .reading import KINDS

# The order of a field's groups of counts.
GROUP_KINDS = ["category", "tags", "pairs", "text"]
GIVEN = {code: name for name, code in KINDS.items()}


def described(core: Any, state: State, weights: list[dict[str, float]]) -> dict[str, Any]:
    names = distinct_names(core.fields.names)
    totals = state["counted"]["counts"]["totals"].sum(axis=1).reshape(-1, len(GROUP_KINDS))
    is_number = state["numbers"]["normals"][0]["overall"]["weights"][:, 0] > 0
    groups = state["counted"]["counts"]["groups"]
    as_category = totals[:, 0] > 0
    # Where most values differ, whole messages would crowd out the words.
    is_prose = (totals[:, 3] > 0) & (
        np.bincount(groups, minlength=totals.size)[:: len(GROUP_KINDS)] > 100
    )
    fields = {}
    for f, name in enumerate(names):
        found = {"number": is_number[f], "category": as_category[f], "text": totals[f, 3] > 0}
        found["tags"] = totals[f, 1] > 0 and not found["text"]
        given = GIVEN.get(core.kind_for(core.fields.names[f]))
        fields[name] = {
            "kinds": [given] if given else [kind for kind, present in found.items() if present],
            "records": core.presence.pooled(f) / core.unit,
            "weights": weights[f],
        }

    table, slots = core.counted.table, core.live_slots()
    owners, kinds = np.divmod(groups[slots], len(GROUP_KINDS))
    telling: list[dict[str, float]] = [{} for _ in core.classes.labels]
    for sign, chosen in [(" =", (kinds == 0) & ~is_prose[owners]), (":", kinds == 1)]:
        some, their_fields = slots[chosen], owners[chosen]
        for c, ranked in enumerate(most_telling(table.counts.state(some))):
            for i, log_odds in ranked:
                telling[c][f"{names[their_fields[i]]}{sign} {table.name(some[i])}"] = log_odds
    for c, ranges in enumerate(telling_ranges(names, state["numbers"]["histogram"])):
        telling[c].update(ranges)

    return {
        "fields": fields,
        "vocabulary": len(slots),
        "telling": {
            label: dict(sorted(values.items(), key=lambda entry: -entry[1]))
            for label, values in zip(distinct_names(core.classes.labels), telling, strict=True)
        },
        "dropped": {
            "unusable values": core.unusable_values,
            "ends of long texts": core.cut_texts,
            "rare tokens": table.dropped,
            "rare fields": core.dropped_fields,
        },
    }


def telling_ranges(names: list[Any], histogram: State) -> list[dict[str, float]]:
    counts, groups = histogram["counts"], np.repeat(np.arange(len(names)), histogram["sizes"])
    totals = np.zeros((len(names), counts.shape[1]))
    np.add.at(totals, groups, counts)
    cells = {
        "sizes": np.count_nonzero(counts, axis=1),
        "groups": groups,
        "owners": np.nonzero(counts)[1],
        "amounts": counts[counts > 0],
        "totals": totals,
    }

    def shown(b: int) -> str:
        name, (low, high, _) = names[groups[b]], histogram["bins"][b]
        return f"{name} = {low:g}" if low == high else f"{name} from {low:g} to {high:g}"

    return [{shown(b): log_odds for b, log_odds in ranked} for ranked in most_telling(cells)]
