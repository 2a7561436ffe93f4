cimport cython
from libc.math cimport sqrt

from .evidence cimport Evidence

cdef enum:
    WEIGHT, SQUARES, AVERAGE, MISTAKES, COLUMNS
cdef enum:
    FIRST, LEAST, STEP, PULL

cdef double REMEMBERED_MISTAKES, RETURN_RATE, SETTLING_MISTAKES, SQUARES_FLOOR


@cython.final
cdef class Mixer:
    cdef list names
    cdef Py_ssize_t rows
    cdef double haste, decay
    cdef double[:, ::1] rules
    cdef double[:, :, ::1] cells
    cdef double[::1] sums, slopes
    cdef readonly double[::1] weights

    cdef int reserve(self, Py_ssize_t fields, Py_ssize_t classes) except -1
    cdef int reset(self, Py_ssize_t f) except -1
    @cython.locals(total=double, column=Py_ssize_t)
    cdef int mix(self, Evidence evidence, bint averaged) except -1
    @cython.locals(slope=double, row=Py_ssize_t, channel=Py_ssize_t, squares=double, weight=double)
    @cython.locals(size=double, keep=double, mistakes=double, span=double, rate=double)
    cdef int train(self, Evidence evidence, double[::1] errors, double doubt) except -1
    @cython.locals(column=Py_ssize_t)
    cdef int merge(self, Mixer other, Py_ssize_t theirs, Py_ssize_t f, double share) except -1
    cpdef dict trained_weights(self, Py_ssize_t f)
