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
    if is_frame(X):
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


def is_frame(X: Any) -> bool:
    """A pandas row has an attribute for each of its fields, so `columns` alone does not tell."""
    return hasattr(type(X), "columns")


def only_row(frame: Any) -> Any:
    rows = to_rows(frame, "records")
    if isinstance(rows, Matrix) or len(rows) != 1:
        raise BadInput(
            f"the record is a frame of {len(rows)} rows: give one row, "
            "or use learn_many, predict_many or predict_proba_many"
        )
    return rows[0]


def is_array(X: Any) -> bool:
    if isinstance(X, list | tuple):
        return len(X) > 0 and isinstance(X[0], list | tuple | np.ndarray) and not is_tokens(X[0])
    return getattr(X, "ndim", 0) == 2


def is_tokens(row: Any) -> bool:
    return all(isinstance(value, str) for value in row)


def is_sparse_frame(X: Any) -> bool:
    return hasattr(X, "iloc") and all(getattr(dtype, "fill_value", 1) == 0 for dtype in X.dtypes)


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
        elif names and is_sparse_frame(X):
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
            # numpy rounds an integer that a float cannot hold, where Arrow's own cast refuses it.
            table = np.empty(frame.shape, np.float64, order="F")
            for column, series in enumerate(frame.iter_columns()):
                table[:, column] = series.to_list() if series.null_count() else series.to_numpy()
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


def check_order(X: Any, values: Any, name: str) -> None:
    """pandas would pair these by index and scikit-learn by position, and either may be meant."""
    if not (hasattr(X, "iloc") and hasattr(values, "iloc")) or X.index.equals(values.index):
        return
    rows, others = X.index.to_flat_index(), values.index.to_flat_index()
    if len(rows) == len(others) and rows.isin(others).all() and others.isin(rows).all():
        raise BadInput(
            f"the index of {name} holds the rows of X in another order: give {name}.loc[X.index] "
            f"to pair them by index, or {name}.to_numpy() to pair them by position"
        )


def row_weights(w: Any, count: int) -> NDArray[np.float64]:
    weights = np.asarray(1.0 if w is None else w)
    if weights.dtype.kind not in NUMERIC_KINDS or weights.shape not in ((), (count,)):
        raise BadInput(f"w is {show(w)}: give one number, or one for each of the {count} rows")
    return np.full(count, weights, np.float64)
