"""A summary's findings in words, the same in a terminal and in the report."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from streamnb.errors import show

MEASURES = {
    "accuracy": "accuracy",
    "top_3_accuracy": "top-3 accuracy",
    "log_loss": "log loss",
    "roc_auc": "ROC AUC",
    "average_precision": "average precision",
}
VERDICTS = {"better": "better", "worse": "worse", "unclear": "may be noise"}


def change_in_words(change: dict[str, Any]) -> str:
    what = "errors" if change["class"] is None else f"the share of {show(change['class'])}"
    way = "rose" if change["after"] > change["before"] else "fell"
    before, after = (f"{100 * change[side]:.3g}%" for side in ("before", "after"))
    return f"after {change['at']:,} predictions, {what} {way} from {before} to {after}"


def goal_in_words(row: dict[str, Any]) -> str:
    """Of a row of the thresholds or of the answers."""
    fixed = {"f1": "the best F1", "cost": "the least cost", "given": "as given"}
    if row["goal"] == "share":
        return f"answering {row['wanted']:.0%}"
    return fixed.get(row["goal"]) or f"{row['goal']} {row['wanted']:g}"


def savings_in_words(summary: dict[str, Any]) -> Iterator[str]:
    for row in summary["thresholds"]:
        if row["goal"] == "cost":
            keys = ("cost", "saved", "cost_with_no_alarms", "cost_as_predicted")
            cost, saved, idle, as_predicted = (f"{row[key]:,.2f}" for key in keys)
            if row["option"] is None:
                yield f"No threshold would have cost less than the {idle} of raising no alarm."
            else:
                yield (
                    f"The cheapest threshold would have cost {cost}: it saves {saved} "
                    f"of the {idle} that raising no alarm costs."
                )
            yield f"The predictions as they were made cost {as_predicted}."
