cimport cython

from ..row cimport Row


@cython.final
cdef class Table:
    cdef readonly object names, array
    cdef readonly list objects
    cdef readonly Py_ssize_t count, width
    cdef readonly bint sparse, has_objects
    cdef const double[:, :] dense
    cdef const double[::1] values
    cdef const long long[::1] columns, starts
    cdef int[::1] slots

    cpdef dict record(self, Py_ssize_t i)
    cdef int check(self, Row row) except -1
