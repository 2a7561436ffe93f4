cimport cython
from libc.math cimport log

from ..stats.weights cimport Weights


@cython.final
cdef class Classes:
    cdef readonly list labels
    cdef readonly Py_ssize_t count
    cdef readonly Weights weights
    cdef public object name_of
    cdef long long revision
    cdef dict index
    cdef object given
    cdef bint learned
    cdef double[::1] log_prior

    @cython.locals(c=Py_ssize_t)
    cpdef Py_ssize_t find(self, label) except -2
    cpdef int update(self, Py_ssize_t c, double weight) except -1
    cpdef int remove(self, Py_ssize_t c, double weight) except -1
    cdef int refresh(self, Py_ssize_t c) except -1
    cdef bint precedes(self, Py_ssize_t c, Py_ssize_t other) except -1
