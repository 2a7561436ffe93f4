cimport cython
from libc.math cimport INFINITY as inf, sqrt

from .evidence cimport Evidence

cdef enum:
    WEIGHT, SQUARES, AVERAGE
cdef enum:
    FIRST, LEAST, STEP

cdef double AVERAGE_RATE, INDEPENDENT_TERMS, RETURN_RATE, SQUARES_DECAY, SQUARES_FLOOR
cdef double TRUST_COST, TRUST_RECORDS


@cython.final
cdef class Mixer:
    cdef list names
    cdef Py_ssize_t rows
    cdef double[:, ::1] rules
    cdef double[:, :, ::1] cells
    cdef double[::1] sums, slopes
    cdef readonly double[::1] weights
    cdef readonly double trust

    cdef int reserve(self, Py_ssize_t fields, Py_ssize_t classes) except -1
    cdef int reset(self, Py_ssize_t f) except -1
    @cython.locals(best=double, second=double, lead=double)
    cdef int mix(self, Evidence evidence, double records) except -1
    @cython.locals(total=double)
    cdef void add_up(self, Evidence evidence) noexcept
    @cython.locals(slope=double, row=Py_ssize_t, channel=Py_ssize_t, squares=double, weight=double)
    cdef int train(
        self, Evidence evidence, double[::1] probabilities, Py_ssize_t truth, double w, double size
    ) except -1
    @cython.locals(error=double)
    cdef void find_slopes(
        self, Evidence evidence, double[::1] probabilities, Py_ssize_t truth, double w
    ) noexcept
    cdef int merge(self, Mixer other, Py_ssize_t theirs, Py_ssize_t f, double share) except -1
    cpdef dict trained_weights(self, Py_ssize_t f)

@cython.locals(count=Py_ssize_t)
cdef int damp(Evidence evidence) except -1
