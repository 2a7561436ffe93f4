cimport cython

from ...stats.weights cimport Weights


@cython.final
cdef class Run:
    cdef Py_ssize_t label
    cdef double length, share, own

    cdef int extend(self, Py_ssize_t c, Weights weights, double weight) except -1
    cdef double pace(self, Weights weights, double weight) except -1
