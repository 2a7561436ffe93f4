cimport cython

from ...stats.weights cimport Weights

cdef double AHEAD_DECAY, CHANCE_RUN, EARLY_RECORDS, EARLY_SLACK, EVEN_SLACK, NEW_CLASS_SHARE, USUAL_RATE


@cython.final
cdef class StepScale:
    cdef Py_ssize_t label
    cdef double length, own, share
    cdef double[::1] ahead, usual

    cdef int reserve(self, Py_ssize_t classes) except -1
    @cython.locals(before_run=double, evenness=double, smaller=double, held=double, scale=double, slack=double)
    cdef double for_record(self, Py_ssize_t c, Weights weights, double weight) except -1
