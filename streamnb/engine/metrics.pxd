cimport cython
from libc.math cimport log

from .outcome cimport Forecast

cdef double HALF_LIFE, GROWTH, SMALLEST_PROBABILITY

@cython.final
cdef class Sum:
    cdef double total, recent

    cdef void add(self, double amount, double weight) noexcept

@cython.final
cdef class Tally:
    cdef Sum actual, predicted, correct

@cython.final
cdef class Metrics:
    cdef long long steps
    cdef double weight
    cdef Sum scored, correct, loss
    cdef dict tallies

    @cython.locals(part=Sum)
    cdef int score(self, Forecast forecast, str label) except -1
    @cython.locals(tally=Tally)
    cdef int retract(self, Forecast forecast, str label, long long step) except -1
    @cython.locals(probability=double, index=Py_ssize_t, tally=Tally)
    cdef void count(self, Forecast forecast, str label, double sign, double weight)
    cdef Tally tally(self, str name)
    @cython.locals(tally=Tally)
    cdef list sums(self)
    cdef dict ratios(self, str name, Sum part, Sum whole)
    @cython.locals(part=Sum)
    cdef tuple to_state(self)
    @cython.locals(part=Sum)
    cdef int restore(self, tuple state) except -1
