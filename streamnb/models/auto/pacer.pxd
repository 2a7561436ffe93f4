cimport cython

from ...stats.weights cimport Weights


@cython.final
cdef class Pacer:
    cdef Py_ssize_t label
    cdef double length, own, share
    cdef double[::1] ahead, usual

    cdef int reserve(self, Py_ssize_t classes) except -1
    @cython.locals(before_run=double, evenness=double, smaller=double, held=double, pace=double, slack=double)
    cdef double pace(self, Py_ssize_t c, Weights weights, double weight) except -1
