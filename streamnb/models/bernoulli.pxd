cimport cython
from libc.math cimport INFINITY as inf

from ..stats.log_sums cimport LogSums
from ..stats.tally cimport Tally
from ..stats.weights cimport remainder
from .counts.core cimport CountingCore
from .batch.table cimport Table


cdef class BernoulliCore(CountingCore):
    cdef LogSums log_sums
    cdef list tallies
    cdef double[::1] all_off, always_on, unmet, stale
    cdef double background
    cdef bint is_tallied

    @cython.locals(tally=Tally)
    cdef int refresh(self, Py_ssize_t c) except -1
    @cython.final
    @cython.locals(own=double, background=double)
    cdef inline double chance_of_state(self, double count, Py_ssize_t c, bint on) except -1
    @cython.locals(tally=Tally)
    cdef int add_absences(self) except -1

    cpdef open_columns(self, Table table)
    cpdef close_columns(self, Table table, double[::1] zeros)
    @cython.locals(all_stale=bint)
    cdef Py_ssize_t prepare(self) except -1
    cdef int add_evidence(self, Py_ssize_t start, Py_ssize_t stop) except -1
    cdef double chance_of(self, Py_ssize_t slot, Py_ssize_t c) except -1
    cdef object term_name(self, Py_ssize_t term)
    cdef int add_row(self, Py_ssize_t c, double weight) except -1
    @cython.locals(tally=Tally)
    cdef int changed(self, Py_ssize_t slot, Py_ssize_t c, double before, double after) except -1
    cdef int check_removal(self, Py_ssize_t c, double weight, bint last) except -1
