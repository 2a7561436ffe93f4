cimport cython

from .row cimport Row


@cython.final
cdef class Matrix:
    cdef readonly object names, array
    cdef readonly Py_ssize_t count, width
    cdef readonly bint sparse
    cdef const double[:, :] dense
    cdef const double[::1] values
    cdef const long long[::1] columns, starts
    cdef int[::1] slots

    cdef int check(self, Row row) except -1
    @cython.locals(
        first=Py_ssize_t, size=Py_ssize_t, kept=Py_ssize_t, column=Py_ssize_t, value=double
    )
    cdef int fill(self, Py_ssize_t i, Row row) except -1
