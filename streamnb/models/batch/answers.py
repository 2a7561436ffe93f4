"""A batch's answers, in the same kind of container as its rows came in."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...stats.keys import distinct_names, sort_key


def label_array(labels: list[Any]) -> NDArray[Any]:
    """Of the labels' own type where they share one, so that none is converted."""
    kinds = {type(label) for label in labels}
    if kinds in ({int}, {float}, {bool}, {str}):
        array = np.array(labels)
        if array.tolist() == labels:
            return array
    return np.fromiter(labels, object, len(labels))


def like_column(X: Any, values: NDArray[Any]) -> Any:
    """A series if `X` is a frame or a series, else the array."""
    if hasattr(X, "iloc"):
        import pandas

        return pandas.Series(values, index=X.index)
    if hasattr(X, "columns"):
        import narwhals

        backend = narwhals.get_native_namespace(narwhals.from_native(X))
        labels = values.tolist()
        if len({type(label) for label in labels if label is not None}) > 1:  # which no column holds
            labels = [label if label is None else str(label) for label in labels]
        return narwhals.new_series("", labels, backend=backend).to_native()
    return values


def like_table(X: Any, table: NDArray[np.float64], labels: list[Any]) -> Any:
    """With its columns sorted by label: a frame if `X` is a frame or a series, else an array."""
    given, labels = labels, sorted(labels, key=sort_key)
    if labels != given:
        table = np.take(table, [given.index(label) for label in labels], axis=1)
    if hasattr(X, "iloc"):
        import pandas

        columns = pandas.Index(label_array(labels), tupleize_cols=False)
        return pandas.DataFrame(table, index=X.index, columns=columns)
    if hasattr(X, "columns"):
        import narwhals

        backend = narwhals.get_native_namespace(narwhals.from_native(X))
        named = {name: table[:, c] for c, name in enumerate(distinct_names(labels))}
        return narwhals.from_dict(named, backend=backend).to_native()
    return table
