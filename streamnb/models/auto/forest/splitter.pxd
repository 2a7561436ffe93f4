cimport cython
from libc.math cimport INFINITY as inf, sqrt

from ..example cimport Example
from .relevance cimport CHANCE, Relevance
from .trees cimport FIELD, HIGH, LOW

cdef enum:
    ASKED, MATCH, WEIGHT, MEAN, M2
cdef enum:
    PIVOT, PIVOTS, OTHERS
cdef enum:
    SIDE = 3
    WIDTH = 8

cdef double LARGEST_NUMBER
cdef double ENOUGH_RECORDS, SPLIT_PULL, SPLIT_RECORDS, UNPROVEN_GAIN
cdef Py_ssize_t CANDIDATES


@cython.final
cdef class Splitter:
    cdef Relevance relevance
    cdef double[:, :, :, ::1] table
    cdef double[::1] split, inside
    cdef Py_ssize_t pivot
    cdef double gain

    cdef int reserve(self, Py_ssize_t leaves) except -1
    @cython.locals(other=Py_ssize_t, side=Py_ssize_t, k=Py_ssize_t)
    @cython.locals(value=double, weight=double, gap=double, step=double)
    cdef bint observe(self, Py_ssize_t leaf, Py_ssize_t t, Example example, Py_ssize_t c) noexcept
    @cython.locals(k=Py_ssize_t, column=Py_ssize_t)
    cdef void draw(self, Py_ssize_t leaf, Py_ssize_t t, Example example, Py_ssize_t c) noexcept
    @cython.locals(attempt=int, place=double, threshold=double, f=Py_ssize_t)
    cdef void assess(self, Py_ssize_t leaf, Py_ssize_t t, Py_ssize_t k) noexcept
    cdef inline void consider(
        self, Py_ssize_t f, double low, double high, double share, double ours, double theirs
    ) noexcept

cdef double LARGEST_NUMBER
cdef double share_above(double lead, double variance) noexcept
