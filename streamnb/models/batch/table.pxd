cimport cython

from ..row cimport Row


@cython.final
cdef class Table:
    cdef readonly object names, array
    cdef readonly list objects
    cdef readonly Py_ssize_t count, width
    cdef readonly bint sparse, has_objects, is_numbered
    cdef bint has_code_slots
    cdef const double[:, :] dense
    cdef const double[::1] values
    cdef const int[::1] columns
    cdef const long long[::1] starts
    cdef int[::1] slots
    cdef int[:, ::1] code_slots

    cdef int make_code_slots(self, Py_ssize_t codes) except -1
    cdef int forget_slots(self) except -1
    cdef cell(self, Py_ssize_t i, Py_ssize_t column)
    @cython.locals(column=Py_ssize_t)
    cpdef dict record(self, Py_ssize_t i)
    cdef int check(self, Row row) except -1
