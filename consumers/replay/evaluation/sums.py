"""Adds scored labels to the totals, in one pass."""

from __future__ import annotations

from typing import Any

import cython
import numpy as np

if not cython.compiled:
    from math import log

    # The columns of a scored label's facts. The third and fourth are the baselines' guesses.
    LABEL, PREDICTED, COMMONEST, LATEST, SIGN, FACTS = range(6)
    # The rows of `Totals.periods`.
    SCORED, CORRECT, MAJORITY, LAST_LABEL, LOSS, TOP_3 = range(6)
    CALIBRATION_BINS = 10

SMALLEST_PROBABILITY = 1e-15  # as in the engine's own log loss


def add_up(totals: Any, facts: Any, scores: Any, period: Any) -> tuple[Any, Any]:
    """Returns each prediction's confidence, and whether it was right."""
    periods, labels, confusion = totals.periods, totals.labels, totals.confusion
    answered, claims, least = totals.answered, totals.confidence.sums, totals.min_confidence
    is_thresholded = np.zeros(len(confusion), np.uint8)
    np.asarray(is_thresholded)[totals.thresholded] = True
    confidence, is_right = np.empty(len(facts)), np.empty(len(facts), np.uint8)
    for row in range(len(facts)):
        label, predicted, sign = facts[row, LABEL], facts[row, PREDICTED], facts[row, SIGN]
        own, at = scores[row, label], period[row]
        likeliest = rivals = 0
        for c in range(len(confusion)):
            likeliest = c if scores[row, c] > scores[row, likeliest] else likeliest
            rivals += scores[row, c] >= own  # A tie for third place counts against it.
        is_right[row] = predicted == label
        confidence[row] = 1.0 if is_thresholded[predicted] else scores[row, predicted]
        confusion[label, predicted] += sign
        labels[label, at] += sign
        periods[SCORED, at] += sign
        periods[CORRECT, at] += sign * (predicted == label)
        periods[MAJORITY, at] += sign * (facts[row, COMMONEST] == label)
        periods[LAST_LABEL, at] += sign * (facts[row, LATEST] == label)
        periods[LOSS, at] -= sign * log(max(own, SMALLEST_PROBABILITY))
        periods[TOP_3, at] += sign * (rivals <= 3 if len(confusion) > 3 else own > 0)
        if confidence[row] >= least:
            answered[0] += sign
            answered[1] += sign * (predicted == label)
        add_claim(claims, scores[row, likeliest], likeliest == label, sign)
    return np.asarray(confidence), np.asarray(is_right).view(bool)


def add_claims(claims: Any, claimed: Any, came_true: Any, counts: Any) -> None:
    for i in range(len(claimed)):
        add_claim(claims, claimed[i], came_true[i], counts[i])


def add_claim(claims: Any, claimed: float, came_true: float, count: float) -> None:
    tenth = min(cython.cast(cython.Py_ssize_t, claimed * CALIBRATION_BINS), CALIBRATION_BINS - 1)
    claims[0, tenth] += count
    claims[1, tenth] += count * claimed
    claims[2, tenth] += count * came_true
