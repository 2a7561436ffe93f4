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
from .column_sums import ColumnSums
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
        if table is None or not table.sparse or not np.any(weights):
            learn_each(core, rows, labels, weights, answers, False)
        else:
            learn_sparse(cython.cast(CountingCore, core), table, labels, weights, answers)
        return list(core.classes.labels), used(answers, count, core.classes.count)


def learn_each(
    core: Core,
    rows: Rows,
    labels: list[Any],
    weights: memoryview[float],
    answers: memoryview[float],
    brings_columns: bool,
) -> None:
    """`answers` has one spare row, and no other if nothing is to be predicted."""
    predicts = len(answers) > 1
    for i in range(len(labels)):
        read_row(core, rows, i)
        if predicts and core.predict() >= 0:
            for c in range(core.classes.count):
                answers[i, c] = core.probabilities[c]
        if brings_columns and weights[i] > 0:
            cython.cast(CountingCore, core).open_columns(cython.cast(Table, rows))
            brings_columns = False
            read_row(core, rows, i)
        core.learn(labels[i], weights[i])


def learn_sparse(
    core: CountingCore,
    table: Table,
    labels: list[Any],
    weights: memoryview[float],
    answers: memoryview[float],
) -> None:
    """As its dense rows would be, of which the first to be learned brings every column."""
    # A discount that fades depends on when each count changed.
    by_row = len(answers) > 1 or (core.keeps_discounts and core.half_life > 0)
    if by_row:
        learn_each(core, table, labels, weights, answers, True)
        sums = ColumnSums(core, table, weights)
        sums.skip_counts()
    else:
        core.open_columns(table)
        core.row.clear()
        classes = integers(len(labels), dtype=np.int16)
        for i in range(len(labels)):
            core.learn(labels[i], weights[i])
            classes[i] = core.classes.find(labels[i])
        sums = ColumnSums(core, table, weights)
        sums.add_counts(np.asarray(classes))
    sums.add_zeros()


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
    passed = passed_before = object()  # The last two labels that need no check.
    try:
        for i in range(len(labels)):
            if i == 0 or weights[i] != weights[i - 1]:
                row_weight(weights[i])
            label = labels[i]
            if (label is passed) | (label is passed_before):
                continue
            if core.classes.find(label) < 0 and label not in new:
                core.classes.check_new([*new, label])
                if weights[i] == 0:
                    continue
                new[label] = None
            passed, passed_before = label, passed
    except BadInput as refusal:
        raise in_row(i, refusal) from None
    return len(new)


def read_row(core: Core, rows: Rows, i: int) -> None:
    if isinstance(rows, Table) and not cython.cast(Table, rows).has_objects:
        core.read_row(rows, i)  # It has passed `check_numbers`.
    else:
        try:
            if isinstance(rows, Table):
                core.read_row(rows, i)
            else:
                core.read(rows[i])
        except BadInput as refusal:
            raise in_row(i, refusal) from None
