cimport cython

from streamnb.engine.outcome cimport Scored

from .sums cimport COMMONEST, FACTS, LABEL, LATEST, PREDICTED, SIGN

cdef Py_ssize_t ROWS
cdef long long SHIFT


@cython.final
cdef class Seen:
    cdef readonly str name
    cdef readonly long long labels
    cdef readonly list sample
    cdef double weight
    cdef long long next_sampled, stride


@cython.final
cdef class Recorder:
    cdef readonly object totals, censoring
    cdef readonly list classes
    cdef readonly long long labels, changes, late
    cdef public object listener
    cdef object engine, random, wanted
    cdef list records
    cdef dict numbers
    cdef tuple forecast_classes
    cdef Py_ssize_t[::1] places
    cdef Py_ssize_t[:, ::1] facts
    cdef double[:, ::1] scores
    cdef Py_ssize_t size, majority, last
    cdef long long guess

    cdef int publish_guess(self) except -1
    @cython.locals(seen=Seen, guess=cython.longlong)
    cpdef observe(self, Scored scored)
    @cython.locals(seen=Seen, leader=Seen)
    cdef int count(self, Py_ssize_t label, double weight) except -1
    cdef void enter(self, Scored scored, Py_ssize_t label, long long guess, int sign)
    cpdef int take_down(
        self, int sign, Py_ssize_t label, long long guess, str prediction, tuple classes, list scores, features
    ) except -1
    cdef Py_ssize_t number(self, str name) except -1
    cdef int sample(self, Seen seen, dict features, bytes context) except -1
