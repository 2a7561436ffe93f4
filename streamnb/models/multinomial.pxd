cimport cython

from ..stats.log_sums cimport LogSums
from .counts.core cimport CountingCore


cdef class MultinomialCore(CountingCore):
    cdef LogSums log_sums
    cdef double[::1] totals, freed
    cdef double pooled_total, outcomes
    cdef Py_ssize_t group

    cdef int select(self, Py_ssize_t group) except -1
    cdef double gather(self, Py_ssize_t slot) except -1
    cdef int sum_logs(self, Py_ssize_t start, Py_ssize_t stop) except -1
    @cython.final
    cdef inline double estimate(self, Py_ssize_t c, double background) except -1

    cdef Py_ssize_t prepare(self) except -1
    cdef int add_evidence(self, Py_ssize_t start, Py_ssize_t stop) except -1
    cdef double chance_of(self, Py_ssize_t slot, Py_ssize_t c) except -1
