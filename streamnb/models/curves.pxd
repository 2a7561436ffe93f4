cimport cython
from libc.math cimport NAN as nan, log

from ..stats.moments cimport Moments, run_end
from .row cimport Row

cdef double PER_TAU, STAND_IN


@cython.final
cdef class Curves:
    cdef Moments moments
    cdef Row row
    cdef Py_ssize_t fields, classes, borrowers, waiting
    cdef long long fits
    cdef double[:, ::1] centres, precisions, squared_peaks
    cdef short[:, ::1] has_spread
    cdef double[::1] log_peaks
    cdef int[::1] stale, queue, borrows
    cdef long long[::1] lent

    cdef int reserve(self) except -1
    cdef int outdate_all(self) except -1
    @cython.locals(start=Py_ssize_t)
    cdef int outdate(self, Py_ssize_t c) except -1
    @cython.locals(precision=double)
    cdef void fit(self, Py_ssize_t c, Py_ssize_t start, Py_ssize_t stop) noexcept
    @cython.locals(pooled=double, precision=double, borrows=bint, had_field=bint)
    cdef int lend(self, Py_ssize_t f) except -1
    @cython.locals(i=Py_ssize_t, f=Py_ssize_t, c=Py_ssize_t)
    cdef inline int refresh(self, Py_ssize_t start, Py_ssize_t stop) except -1
    @cython.locals(is_whole=bint)
    cdef int add_log_densities(
        self, double[::1] scores, Py_ssize_t start, Py_ssize_t stop
    ) except -1
    @cython.locals(total=double, product=double, first=double, second=double, end=Py_ssize_t)
    cdef double log_peak(self, Py_ssize_t c, Py_ssize_t start, Py_ssize_t stop) noexcept
    cdef inline double squared_peak(self, Py_ssize_t c, Py_ssize_t i) noexcept
    @cython.locals(
        first=double, second=double, third=double, fourth=double, total=double,
        fours=Py_ssize_t, four=Py_ssize_t, i=Py_ssize_t,
    )
    cdef inline double squared_distance(
        self, Py_ssize_t c, Py_ssize_t start, Py_ssize_t stop, bint is_whole
    ) noexcept
    @cython.locals(gap=double, f=Py_ssize_t)
    cdef inline double squared_gap(self, Py_ssize_t c, Py_ssize_t i, bint is_whole) noexcept
