"""Many rows in one call, through the same steps as a single record."""

from __future__ import annotations

from typing import Any, Literal

import cython
import numpy as np
from numpy.typing import NDArray

from ..errors import BadInput
from ..stats.arrays import floats, integers, used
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
            bind(core, matrix)
        else:
            names: dict[Any, None] = {}
            for i in range(len(labels)):
                read_row(core, rows, i)
                names.update(dict.fromkeys(core.new_fields()))
            core.fields.check_room(names)

        for i in range(len(labels)):
            read_row(core, rows, i)
            new_names = len(core.row.unknown) > 0
            core.learn(labels[i], weights[i])
            if matrix is not None and new_names:
                bind(core, matrix)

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
    with core.lock:
        if isinstance(rows, Matrix):
            matrix = rows
            matrix.check(core.row)
            bind(core, matrix)
        classes = 0 if wanted == "best" else core.classes.count
        table = floats(count + 1, classes or 1)
        best = integers(count + 1)
        offset = core.classes.log_prior_total() if wanted == "log likelihoods" else 0.0
        for i in range(count):
            read_row(core, rows, i)
            if wanted == "probabilities":
                core.predict()
                for c in range(classes):
                    table[i, c] = core.probabilities[c]
            elif wanted == "best":
                best[i] = core.rank()
            else:
                core.score()
                for c in range(classes):
                    table[i, c] = core.scores[c] - offset
        return list(core.classes.labels), used(best, count), used(table, count, classes)


def check_labels(core: Core, labels: list[Any], weights: memoryview[float]) -> None:
    new: dict[Any, None] = {}
    for i in range(len(labels)):
        try:
            row_weight(weights[i])
            if core.classes.find(labels[i]) < 0 and labels[i] not in new:
                core.classes.check_new([*new, labels[i]])
                if weights[i] > 0:
                    new[labels[i]] = None
        except BadInput as refusal:
            raise in_row(i, refusal) from None


def bind(core: Core, matrix: Matrix) -> None:
    for column in range(matrix.width):
        if matrix.slots[column] < 0:
            matrix.slots[column] = core.slot_of(matrix.names[column])


def read_row(core: Core, rows: Rows, i: int) -> None:
    if isinstance(rows, Matrix):
        matrix = rows
        matrix.fill(i, core.row)
        core.arrange()
    else:
        try:
            core.read(rows[i])
        except BadInput as refusal:
            raise in_row(i, refusal) from None
