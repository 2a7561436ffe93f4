cimport cython


@cython.final
cdef class Fields:
    cdef readonly list names
    cdef readonly Py_ssize_t count
    cdef dict index

    cpdef Py_ssize_t find(self, name) except -2
