cimport cython

from .core cimport Core, row_weight
from .matrix cimport Matrix

@cython.locals(matrix=Matrix, i=Py_ssize_t, stored="double[::1]", new_names=bint, clock="long long")
cpdef learn_rows(Core core, rows, list labels, const double[::1] weights)
@cython.locals(
    matrix=Matrix, i=Py_ssize_t, table="double[:, ::1]", best="int[::1]", offset=double,
    scores="double[:, ::1]", has_scores=bint, ranks=bint, normalises=bint, count=Py_ssize_t,
    classes=Py_ssize_t,
)
cpdef tuple score_rows(Core core, rows, str wanted)
@cython.locals(i=Py_ssize_t)
cdef int check_labels(Core core, list labels, const double[::1] weights) except -1
@cython.locals(tokens=Matrix, column=Py_ssize_t, gains="double[:, ::1]", empty="double[::1]")
cdef scores_by_token(Core core, Matrix matrix, columns)
@cython.locals(column=Py_ssize_t)
cdef int bind(Core core, Matrix matrix, columns) except -1
@cython.locals(matrix=Matrix)
cdef int read_row(Core core, rows, Py_ssize_t i) except -1
