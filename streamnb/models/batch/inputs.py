"""Batches as users hold them: arrays, data frames, sparse matrices and lists of records."""

from __future__ import annotations

import collections
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ...errors import BadInput, show
from ...stats.hashing import all_fit_floats
from .table import Table

# A model takes values of any type as they are, or only numbers: in dense rows, or sparse too.
Reads = Literal["values", "dense", "sparse"]
NUMERIC_KINDS = "biuf"


def to_rows(X: Any, reads: Reads) -> Table | list[Any]:
    """An array's fields are named 0, 1, 2 and so on."""
    if is_frame(X):
        return from_pandas(X, reads) if hasattr(X, "iloc") else from_other_frame(X, reads)
    if is_record_array(X):
        names = list(X.dtype.names)
        fields = (X[name] for name in names)
        columns = [each if is_numbers(each) else as_objects(each) for each in fields]
        return from_columns(columns, names, len(X), reads)
    if hasattr(X, "tocsr"):
        table = X
    elif isinstance(X, np.ndarray) and X.ndim == 2:
        table = np.asarray(X)
        if hasattr(X, "mask"):
            table = table.astype(object)
            table[np.ma.getmaskarray(X)] = None
    else:
        rows = listed(X, "X")
        if not rows or not isinstance(rows[0], list | tuple | np.ndarray):
            return rows
        if reads == "sparse" and all(is_tokens(row) for row in rows):
            return [list(row) for row in rows]
        table = from_lists(rows)
    if table.ndim != 2:
        raise BadInput(f"X has the shape {table.shape}: give a table with a row for each record")
    return from_array(table, range(table.shape[1]), reads)


def from_array(table: Any, names: Sequence[Any], reads: Reads) -> Table:
    if hasattr(table, "tocsr"):
        if reads == "sparse":
            table = table.tocsr()
            if not table.has_canonical_format:
                table = table.copy()
                table.sum_duplicates()
            return Table(table, names)
        if table.shape[0] * table.shape[1] > 10**9:
            raise BadInput(
                f"X is a sparse matrix of shape {table.shape}, and this model reads every zero: "
                "use MultinomialNB, ComplementNB or BernoulliNB"
            )
        table = table.toarray()
    if are_floats(table, reads):
        return Table(table.astype(np.float64, copy=False), names)
    return Table(np.empty(table.shape, order="F"), names, table.T.tolist())


def are_floats(values: NDArray[Any], reads: Reads) -> bool:
    """Whether a model loses nothing by it. Booleans and long integers are categories to some."""
    if reads != "values":
        return values.dtype.kind in NUMERIC_KINDS
    if values.dtype.kind in "iu":
        return all_fit_floats(values)
    return values.dtype.kind == "f"


def is_frame(X: Any) -> bool:
    """A pandas row has an attribute for each of its fields, so `columns` alone does not tell."""
    return hasattr(type(X), "columns")


def is_record_array(X: Any) -> bool:
    return isinstance(X, np.ndarray) and X.ndim == 1 and X.dtype.names is not None


def is_numbers(column: NDArray[Any]) -> bool:
    return type(column) is np.ndarray and column.ndim == 1 and is_numpy_number(column.dtype)


def as_objects(column: NDArray[Any]) -> list[Any]:
    """`tolist` alone would turn times in nanoseconds into integers."""
    kind = column.dtype.kind
    return list((column.astype(f"{kind}8[us]") if kind in "mM" else column).tolist())


def only_row(frame: Any) -> Any:
    rows = to_rows(frame, "values")
    if not isinstance(rows, Table) or len(rows) != 1:
        raise BadInput(
            f"the record is a frame of {len(rows)} rows: give one row, "
            "or use learn_many, predict_many or predict_proba_many"
        )
    return rows.record(0)


def is_array(X: Any) -> bool:
    if isinstance(X, list | tuple):
        return len(X) > 0 and isinstance(X[0], list | tuple | np.ndarray) and not is_tokens(X[0])
    return getattr(X, "ndim", 0) == 2


def is_tokens(row: Any) -> bool:
    return all(isinstance(value, str) for value in row)


def is_sparse_frame(X: Any) -> bool:
    return hasattr(X, "iloc") and all(getattr(dtype, "fill_value", 1) == 0 for dtype in X.dtypes)


def from_pandas(X: Any, reads: Reads) -> Table:
    names, types = distinct(X.columns.tolist()), set(X.dtypes)
    if reads != "values" and all(dtype.kind in NUMERIC_KINDS for dtype in types):
        if names and is_sparse_frame(X):
            return from_array(X.sparse.to_coo(), names, reads)
        return Table(X.to_numpy(dtype=np.float64, na_value=np.nan), names)
    if len(types) == 1 and is_numpy_number(*types):
        return from_array(X.to_numpy(), names, reads)
    columns = [
        series.to_numpy() if is_numpy_number(series.dtype) else series.tolist()
        for _, series in X.items()
    ]
    return from_columns(columns, names, len(X), reads)


def is_numpy_number(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in NUMERIC_KINDS


def from_other_frame(X: Any, reads: Reads) -> Table:
    import narwhals

    try:
        frame = narwhals.from_native(X, eager_only=True)
    except TypeError:
        raise BadInput(
            f"X is a {type(X).__name__}: collect it into a data frame or a table first"
        ) from None
    columns = []
    for series in frame.iter_columns():
        if series.dtype.is_float() or (series.dtype.is_integer() and not series.null_count()):
            columns.append(series.to_numpy())
        elif reads != "values" and series.dtype.is_numeric():
            columns.append(np.array(series.to_list(), np.float64))
        else:
            columns.append(series.to_list())
    return from_columns(columns, distinct(frame.columns), len(frame), reads)


def from_columns(columns: list[Any], names: list[Any], count: int, reads: Reads) -> Table:
    """Each column is an array of numbers, or a list of anything."""
    array = np.empty((count, len(names)), order="F")
    objects: list[Any] = []
    for place, column in enumerate(columns):
        if not isinstance(column, list) and are_floats(column, reads):
            array[:, place] = column
            objects.append(None)
        else:
            objects.append(column if isinstance(column, list) else column.tolist())
    return Table(array, names, objects)


def distinct(names: list[Any]) -> list[Any]:
    for name, count in collections.Counter(names).items():
        if count > 1:
            raise BadInput(f"X has {count} columns named {show(name)}: rename them")
    return names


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
