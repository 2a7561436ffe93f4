"""Batches as users hold them: arrays, data frames, sparse matrices and lists of records."""

from __future__ import annotations

import collections
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ..errors import BadInput, show
from .matrix import Matrix

# What a model can read without a dict per row.
Reads = Literal["records", "codes", "dense", "sparse"]
NUMERIC_KINDS = "biuf"


def to_rows(X: Any, reads: Reads) -> Matrix | list[Any]:
    """An array's fields are named 0, 1, 2 and so on."""
    if hasattr(X, "columns"):
        names, table = from_frame(X, reads)
    elif hasattr(X, "tocsr"):
        names, table = None, X
    elif isinstance(X, np.ndarray) and X.ndim == 2:
        names, table = None, np.asarray(X)
        if hasattr(X, "mask"):
            table = table.astype(object)
            table[np.ma.getmaskarray(X)] = None
    else:
        rows = listed(X, "X")
        if not rows or not isinstance(rows[0], list | tuple | np.ndarray):
            return rows
        if reads == "sparse" and all(is_tokens(row) for row in rows):
            return [list(row) for row in rows]
        names, table = None, from_lists(rows)
    if table.ndim != 2:
        raise BadInput(f"X has the shape {table.shape}: give a table with a row for each record")
    names = range(table.shape[1]) if names is None else names

    if hasattr(table, "tocsr"):
        if reads == "sparse":
            table = table.tocsr()
            if not table.has_canonical_format:
                table = table.copy()
                table.sum_duplicates()
            return Matrix(table, names)
        if table.shape[0] * table.shape[1] > 10**9:
            raise BadInput(
                f"X is a sparse matrix of shape {table.shape}, and this model reads every zero: "
                "use MultinomialNB, ComplementNB or BernoulliNB"
            )
        table = table.toarray()
    if (reads in ("dense", "sparse") and table.dtype.kind in NUMERIC_KINDS) or (
        reads == "codes" and are_codes(table)
    ):
        return Matrix(table.astype(np.float64, copy=False), names)
    return [dict(zip(names, values, strict=True)) for values in table.tolist()]


def are_codes(table: NDArray[Any]) -> bool:
    """Whole numbers from 0 up, such as an ordinal encoder gives."""
    if (
        table.dtype.kind not in "iuf"
        or table.size == 0
        or not 0 <= table.min().item() <= table.max().item() < 2**53
    ):
        return False
    return table.dtype.kind != "f" or bool(np.all(table == np.floor(table)))


def check_naming(X: Any, first_name: Any) -> None:
    """Named columns mean nothing to a model that learned arrays, nor numbered ones to the others.

    `X` has rows, and `first_name` is that of the model's first field or token.
    """
    if hasattr(X, "columns"):
        if first_name == 0 and all(isinstance(name, str) for name in X.columns):
            raise BadInput(
                "the columns of X have names, and the model learned from an array, whose columns "
                "are numbered: give an array"
            )
    elif isinstance(first_name, str) and is_array(X):
        raise BadInput(
            "the columns of X have no names, and the model knows its fields by name, "
            f"such as {show(first_name)}: give a data frame or a list of dicts"
        )


def is_array(X: Any) -> bool:
    if isinstance(X, list | tuple):
        return len(X) > 0 and isinstance(X[0], list | tuple | np.ndarray) and not is_tokens(X[0])
    return getattr(X, "ndim", 0) == 2


def is_tokens(row: Any) -> bool:
    return all(isinstance(value, str) for value in row)


def from_frame(X: Any, reads: Reads) -> tuple[Sequence[Any], Any]:
    if hasattr(X, "iloc"):
        names = X.columns.tolist()
        numeric = all(dtype.kind in NUMERIC_KINDS for dtype in X.dtypes)
        if (
            reads == "codes"
            and len(set(X.dtypes)) == 1
            and isinstance(X.dtypes.iloc[0], np.dtype)
            and numeric
        ):
            table = X.to_numpy()
        elif reads in ("records", "codes") or not numeric:
            table = X.astype(object).to_numpy()
        elif names and all(getattr(dtype, "fill_value", 1) == 0 for dtype in X.dtypes):
            table = X.sparse.to_coo()
        else:
            table = X.to_numpy(dtype=np.float64, na_value=np.nan)
    else:
        import narwhals

        try:
            frame = narwhals.from_native(X, eager_only=True)
        except TypeError:
            raise BadInput(
                f"X is a {type(X).__name__}: collect it into a data frame or a table first"
            ) from None
        names = frame.columns
        if reads in ("dense", "sparse") and all(
            dtype.is_numeric() for dtype in frame.schema.dtypes()
        ):
            table = frame.select(narwhals.all().cast(narwhals.Float64)).to_numpy()
        else:
            table = np.empty(frame.shape, object)
            for column, series in enumerate(frame.iter_columns()):
                table[:, column] = np.fromiter(series.to_list(), object, len(series))
    for name, count in collections.Counter(names).items():
        if count > 1:
            raise BadInput(f"X has {count} columns named {show(name)}: rename them")
    return names, table


def from_lists(rows: list[Any]) -> NDArray[Any]:
    """Each value keeps its type, where numpy alone would turn a mixed row into strings."""
    table = np.array(rows, dtype=object)
    if table.ndim == 1:
        raise BadInput("the rows of X differ in length: fill the gaps with None")
    return table


def listed(values: Any, name: str) -> list[Any]:
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise BadInput(f"{name} is {show(values)}: give one entry for each row")
    for method in ("tolist", "to_list", "to_pylist"):
        if hasattr(values, method):
            return list(getattr(values, method)())
    return list(values)


def per_row(values: Any, name: str, count: int) -> list[Any]:
    if len(getattr(values, "shape", ())) == 2:
        if values.shape[1] != 1:
            raise BadInput(f"{name} has {values.shape[1]} columns: give one")
        values = np.asarray(values)[:, 0]
    entries = listed(values, name)
    if len(entries) != count:
        raise BadInput(f"X has {count} rows but {name} has {len(entries)}: give one for each row")
    return entries


def row_weights(w: Any, count: int) -> NDArray[np.float64]:
    weights = np.asarray(1.0 if w is None else w)
    if weights.dtype.kind not in NUMERIC_KINDS or weights.shape not in ((), (count,)):
        raise BadInput(f"w is {show(w)}: give one number, or one for each of the {count} rows")
    return np.full(count, weights, np.float64)
