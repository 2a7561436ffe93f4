"""Many rows in one call, through the same steps as a single record."""

from __future__ import annotations

from typing import Any, Literal

import cython
import numpy as np
from numpy.typing import NDArray

from ..errors import BadInput
from ..stats.arrays import floats, integers, used, view
from .core import Core
from .matrix import Matrix, in_row

if not cython.compiled:
    from .core import row_weight

Rows = Matrix | list[Any]
Wanted = Literal["best", "probabilities", "log likelihoods"]


def learn_rows(core: Core, rows: Rows, labels: list[Any], weights: memoryview[float]) -> None:
    """Learn every row, or refuse one and learn none."""
    matrix = rows if isinstance(rows, Matrix) else None
    with core.lock:
        check_labels(core, labels, weights)
        if matrix is not None:
            matrix.check(core.row)
            if not matrix.sparse:
                core.check_columns(matrix)
            elif np.any(weights):
                core.open_columns(matrix)
            bind(core, matrix, range(matrix.width))
        else:
            names: dict[Any, None] = {}
            for i in range(len(labels)):
                read_row(core, rows, i)
                if core.row.unknown:
                    names.update(dict.fromkeys(core.new_fields()))
            core.fields.check_room(names)

        for i in range(len(labels)):
            read_row(core, rows, i)
            new_names = len(core.row.unknown) > 0
            core.learn(labels[i], weights[i])
            if matrix is not None and new_names:
                bind(core, matrix, range(matrix.width))

        if matrix is not None and matrix.sparse and np.any(weights):
            stored = floats(len(labels))
            clock = core.clock
            for i in reversed(range(len(labels))):
                stored[i] = weights[i] * core.unit_at(clock)
                clock -= weights[i] > 0
            core.add_zeros(matrix, np.asarray(stored))


def score_rows(
    core: Core, rows: Rows, wanted: Wanted
) -> tuple[list[Any], NDArray[np.int32], NDArray[np.float64]]:
    """The labels, each row's best class, and a table with a column for each class."""
    count = len(rows)
    ranks, normalises = wanted != "log likelihoods", wanted == "probabilities"
    with core.lock:
        known = None
        if isinstance(rows, Matrix):
            matrix = rows
            matrix.check(core.row)
            columns = matrix.columns_in_use()
            bind(core, matrix, columns)
            if core.classes.count > 0:
                known = scores_by_token(core, matrix, columns)
        has_scores = known is not None
        scores = floats(1, 1) if known is None else view(known)
        classes = 0 if wanted == "best" else core.classes.count
        table = floats(count + 1, classes or 1)
        best = integers(count + 1)
        offset = 0.0 if ranks else core.classes.log_prior_total()
        for i in range(count):
            if has_scores:
                for c in range(core.classes.count):
                    core.scores[c] = scores[i, c]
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
                table[i, c] = core.probabilities[c] if normalises else core.scores[c] - offset
        return list(core.classes.labels), used(best, count), used(table, count, classes)


def scores_by_token(core: Core, matrix: Matrix, columns: Any) -> NDArray[Any] | None:
    """A count model's score is a sum over tokens, so each token need be scored only once.

    None where that saves nothing, or where the sums are too large to be exact.
    """
    tokens = core.as_tokens(matrix)
    if tokens is None:
        return None
    columns = columns if tokens is matrix else range(tokens.width)
    if len(tokens.values) < 2 * len(columns) or tokens.width * core.classes.count > 10**8:
        return None
    core.row.clear()
    core.score()
    empty = view(used(core.scores, core.classes.count).copy())
    gains = floats(tokens.width + 1, core.classes.count)
    for column in columns:
        if tokens.slots[column] >= 0:
            core.row.clear()
            core.row.push(tokens.slots[column], core.single_count())
            core.score()
            for c in range(core.classes.count):
                gains[column, c] = core.scores[c] - empty[c]
    with np.errstate(invalid="ignore"):
        scores = core.amounts(tokens.array) @ used(gains, tokens.width) + np.asarray(empty)
    return scores if np.abs(scores).max(initial=0) < 1e6 and scores.size else None


def check_labels(core: Core, labels: list[Any], weights: memoryview[float]) -> None:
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


def bind(core: Core, matrix: Matrix, columns: Any) -> None:
    for column in columns:
        if matrix.slots[column] < 0:
            matrix.slots[column] = core.slot_of(matrix.names[column])


def read_row(core: Core, rows: Rows, i: int) -> None:
    if isinstance(rows, Matrix):
        matrix = rows
        matrix.fill(i, core.row)
        core.adopt_columns()
    else:
        try:
            core.read(rows[i])
        except BadInput as refusal:
            raise in_row(i, refusal) from None
