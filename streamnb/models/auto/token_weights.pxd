cimport cython
from libc.math cimport fabs, sqrt

from .evidence cimport Evidence
from .example cimport Example

cdef double SMALL_ERROR, TOKEN_STEP
cdef Py_ssize_t TOKEN_ROWS, TOKEN_WEIGHTS
cdef int NO_FIELD


@cython.final
cdef class TokenWeights:
    cdef Py_ssize_t classes, rows
    cdef bint is_open
    cdef float[:, ::1] weights
    cdef float[::1] squares
    cdef int[::1] wrong
    cdef double[::1] sums

    @cython.locals(row=Py_ssize_t)
    cdef int add_evidence(self, Example example, Evidence corrections, int channel) except -1
    @cython.locals(row=Py_ssize_t, ahead=double)
    cdef double gap(self, int token, Py_ssize_t chosen, Py_ssize_t rival) except? -1
    @cython.locals(count=Py_ssize_t, c=Py_ssize_t, own=Py_ssize_t, row=Py_ssize_t, step=double)
    @cython.locals(before=double, after=double)
    cdef void train(self, Example example, double[::1] errors, double mistake)
    cpdef merge(self, TokenWeights other, list classes, double share)
