cimport cython
from libc.math cimport fabs

from ..counts.core cimport CountingCore
from ..row cimport Row
from .table cimport Table


@cython.final
cdef class TokenScores:
    cdef CountingCore core
    cdef Table table
    cdef Row single
    cdef Py_ssize_t count, classes
    cdef int[::1] places
    cdef double[::1] empty, sums
    cdef double[:, ::1] gains

    cdef int score_single(self) except -1
    @cython.locals(slot=Py_ssize_t)
    cdef int remember(self, Py_ssize_t token) except -1
    @cython.locals(entry=Py_ssize_t, is_exact=bint)
    cdef bint score(self, Py_ssize_t i) except -1
    cdef inline int add(self, Py_ssize_t token, double value) except -1
    cdef inline void add_gains(self, Py_ssize_t place, double times) noexcept

@cython.locals(tokens=Py_ssize_t, entries=Py_ssize_t)
cdef TokenScores token_scores_for(CountingCore core, Table table)
