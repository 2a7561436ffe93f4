cimport cython
from libc.math cimport INFINITY as inf, fabs

from ..counts.core cimport CountingCore
from ..row cimport Row
from .table cimport Table


@cython.final
cdef class TokenScores:
    cdef CountingCore core
    cdef Table table
    cdef Row single
    cdef Py_ssize_t classes, room
    cdef const int[::1] places
    cdef const double[::1] amounts
    cdef unsigned char[::1] is_scored
    cdef double[::1] empty, sums
    cdef double[:, ::1] gains

    cdef int score_single(self) except -1
    cdef int score_token(self, Py_ssize_t slot, Py_ssize_t place) except -1
    @cython.locals(columns="int[::1]", is_packed=bint, k=Py_ssize_t)
    cdef int score_columns(self, chosen) except -1
    @cython.locals(amounts="double[::1]")
    cdef double[::1] amounts_of(self, const double[::1] values, Py_ssize_t size)
    @cython.locals(entry=Py_ssize_t)
    cdef Py_ssize_t read_dense(self, Py_ssize_t i) except -1
    @cython.locals(start=Py_ssize_t, stop=Py_ssize_t, four=Py_ssize_t, is_exact=bint)
    cdef bint score(self, Py_ssize_t i) except -1
    @cython.locals(
        first=double, second=double, third=double, fourth=double, times=double, place=Py_ssize_t
    )
    cdef inline void sum_four_classes(
        self, Py_ssize_t c, Py_ssize_t start, Py_ssize_t stop
    ) noexcept

@cython.locals(is_used="unsigned char[::1]", columns="const int[::1]", entry=Py_ssize_t)
cdef object used_columns(Table table)
@cython.locals(tokens=Py_ssize_t, entries=Py_ssize_t, scores=TokenScores)
cdef TokenScores token_scores_for(CountingCore core, Table table)
