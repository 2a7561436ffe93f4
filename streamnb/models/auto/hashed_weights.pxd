cimport cython
from libc.math cimport fabs, sqrt

from .evidence cimport Evidence
from .example cimport Hashes

cdef double SMALL_ERROR
cdef Py_ssize_t HASHED_WEIGHTS
cdef int NO_FIELD


@cython.final
cdef class HashedWeights:
    cdef Py_ssize_t classes, rows, most_rows
    cdef double step
    cdef bint is_open
    cdef float[:, ::1] weights
    cdef float[::1] squares
    cdef int[::1] wrong
    cdef double[::1] sums

    @cython.locals(row=Py_ssize_t, term=Py_ssize_t)
    cdef Py_ssize_t add_evidence(self, Hashes features, Evidence corrections, int channel) except -2
    @cython.locals(row=Py_ssize_t, ahead=double)
    cdef double gap(self, int feature, Py_ssize_t chosen, Py_ssize_t rival) except? -1
    @cython.locals(count=Py_ssize_t, c=Py_ssize_t, own=Py_ssize_t, row=Py_ssize_t, step=double)
    @cython.locals(before=double, after=double)
    cdef void train(self, Hashes features, double[::1] errors, Py_ssize_t classes, double mistake)
    cpdef merge(self, HashedWeights other, list classes, double share)
