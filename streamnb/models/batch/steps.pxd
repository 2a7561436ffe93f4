cimport cython

from ..core cimport Core
from ..stepwise cimport row_weight
from ..counts.core cimport CountingCore
from .column_sums cimport ColumnSums
from .table cimport Table
from .token_scores cimport TokenScores, token_scores_for

@cython.locals(table=Table, answers="double[:, ::1]")
cpdef tuple learn_rows(Core core, rows, list labels, const double[::1] weights, bint predicts)
@cython.locals(predicts=bint)
cdef int learn_each(
    Core core, rows, list labels, const double[::1] weights, double[:, ::1] answers,
    bint brings_columns,
) except -1
@cython.locals(sums=ColumnSums, classes="short[::1]")
cdef int learn_sparse(
    CountingCore core, Table table, list labels, const double[::1] weights, double[:, ::1] answers
) except -1
@cython.locals(
    by_token=TokenScores, i=Py_ssize_t, answers="double[:, ::1]", best="int[::1]", offset=double,
    ranks=bint, normalises=bint, count=Py_ssize_t, classes=Py_ssize_t,
)
cpdef tuple score_rows(Core core, rows, str wanted)
cdef int check_rows(Core core, rows) except -1
@cython.locals(i=Py_ssize_t, passed=object, passed_before=object)
cdef Py_ssize_t count_new_labels(Core core, list labels, const double[::1] weights) except -1
cdef int read_row(Core core, rows, Py_ssize_t i) except -1
