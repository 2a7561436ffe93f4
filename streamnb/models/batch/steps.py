"""Many rows in one call, through the same steps as a single record."""

from __future__ import annotations

from typing import Any, Literal

import cython
import numpy as np
from numpy.typing import NDArray

from ...errors import BadInput
from ...stats.arrays import floats, integers, used
from ..core import Core
from ..counts.core import CountingCore
from .table import Table, in_row

if not cython.compiled:
    from ..stepwise import row_weight
    from .token_scores import token_scores_for

Rows = Table | list[Any]
Wanted = Literal["best", "probabilities", "log likelihoods"]


def learn_rows(
    core: Core, rows: Rows, labels: list[Any], weights: memoryview[float], predicts: bool
) -> tuple[list[Any], NDArray[np.float64]]:
    """Learn every row, or refuse one and learn none.

    Returns the classes and, if it `predicts`, each row's probabilities before it was learned.
    """
    table = rows if isinstance(rows, Table) else None
    with core.lock:
        classes = core.classes.count + count_new_labels(core, labels, weights)
        if table is None or table.has_objects:
            check_rows(core, rows)
        else:
            core.check_numbers(table)
            core.check_columns(table)
        count = len(labels) if predicts else 0
        answers = floats(count + 1, classes or 1)
        # A sparse row's zeros count too, so the first to be learned brings every column.
        is_sparse, has_columns = table is not None and table.sparse, False
        for i in range(len(labels)):
            read_row(core, rows, i)
            if predicts and core.predict() >= 0:
                for c in range(core.classes.count):
                    answers[i, c] = core.probabilities[c]
            if is_sparse and not has_columns and weights[i] > 0:
                cython.cast(CountingCore, core).open_columns(cython.cast(Table, rows))
                has_columns = True
                read_row(core, rows, i)
            core.learn(labels[i], weights[i])
        if has_columns:
            stored = stored_weights(core, weights)
            cython.cast(CountingCore, core).add_zeros(cython.cast(Table, rows), stored)
        return list(core.classes.labels), used(answers, count, core.classes.count)


def stored_weights(core: Core, weights: memoryview[float]) -> NDArray[np.float64]:
    """Of the rows that were just learned."""
    stored, clock = floats(len(weights)), core.clock
    for i in reversed(range(len(weights))):
        stored[i] = weights[i] * core.unit_at(clock)
        clock -= weights[i] > 0
    return np.asarray(stored)


def score_rows(
    core: Core, rows: Rows, wanted: Wanted
) -> tuple[list[Any], NDArray[np.int32], NDArray[np.float64]]:
    """The labels, each row's best class, and a table with a column for each class."""
    count = len(rows)
    ranks, normalises = wanted != "log likelihoods", wanted == "probabilities"
    with core.lock:
        by_token = None
        if isinstance(rows, Table) and not rows.has_objects:
            core.check_numbers(rows)
            if isinstance(core, CountingCore):
                by_token = token_scores_for(core, rows)
        classes = 0 if wanted == "best" else core.classes.count
        answers = floats(count + 1, classes or 1)
        best = integers(count + 1)
        offset = 0.0 if ranks else core.classes.log_prior_total()
        for i in range(count):
            if by_token is not None and by_token.score(i):
                best[i] = core.top()
            else:
                read_row(core, rows, i)
                if ranks:
                    best[i] = core.rank()
                else:
                    core.score()
            if normalises:
                core.normalise(best[i])
            for c in range(classes):
                answers[i, c] = core.probabilities[c] if normalises else core.scores[c] - offset
        return list(core.classes.labels), used(best, count), used(answers, count, classes)


def check_rows(core: Core, rows: Rows) -> None:
    names: dict[Any, None] = {}
    for i in range(len(rows)):
        read_row(core, rows, i)
        if core.row.unknown:
            names.update(dict.fromkeys(core.new_fields()))
    core.fields.check_room(names)


def count_new_labels(core: Core, labels: list[Any], weights: memoryview[float]) -> int:
    """Refuses a label or a weight that cannot be learned."""
    new: dict[Any, None] = {}
    i = 0
    try:
        for i in range(len(labels)):
            if i == 0 or weights[i] != weights[i - 1]:
                row_weight(weights[i])
            if core.classes.find(labels[i]) < 0 and labels[i] not in new:
                core.classes.check_new([*new, labels[i]])
                if weights[i] > 0:
                    new[labels[i]] = None
    except BadInput as refusal:
        raise in_row(i, refusal) from None
    return len(new)


def read_row(core: Core, rows: Rows, i: int) -> None:
    try:
        if isinstance(rows, Table):
            core.read_row(rows, i)
        else:
            core.read(rows[i])
    except BadInput as refusal:
        raise in_row(i, refusal) from None
