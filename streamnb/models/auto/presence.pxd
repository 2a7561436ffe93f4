cimport cython

from ...stats.weights cimport Weights, remainder
from ..row cimport Row
from .evidence cimport PRESENCE, Evidence

cdef Py_ssize_t WINDOW


@cython.final
cdef class Presence:
    cdef Py_ssize_t fields, classes, cursor
    cdef double[:, ::1] counts
    cdef double[::1] sums
    cdef long long[::1] opened

    cdef int reserve(self, Py_ssize_t fields, Py_ssize_t classes) except -1
    @cython.locals(pooled=double)
    cpdef double pooled(self, Py_ssize_t f) except -1
    cdef int weigh(self, Row present, Weights totals, Evidence evidence, double unit) except -1
    cdef int weigh_value(
        self, Py_ssize_t f, int view, double pooled, Evidence evidence, double unit
    ) except -1
    cdef int learn(self, Row present, Py_ssize_t c, double weight) except -1
    cdef int unlearn(self, Row present, Py_ssize_t c, double weight) except -1
    cdef Py_ssize_t rarest(self) except -1
    cdef int open(self, Py_ssize_t f, long long now) except -1
    @cython.locals(c=Py_ssize_t)
    cdef int merge(
        self, Presence other, Py_ssize_t theirs, Py_ssize_t f, list classes, double factor
    ) except -1

cdef bint says_something(double count, double total) noexcept
