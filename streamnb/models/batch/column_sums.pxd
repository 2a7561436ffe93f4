cimport cython

from ...stats.weights cimport remainder
from ..counts.core cimport CountingCore
from .table cimport Table

cdef enum:
    COUNT, SAID


@cython.final
cdef class ColumnSums:
    cdef CountingCore core
    cdef Table table
    cdef double[::1] weights
    cdef double[:, ::1] sums

    @cython.locals(clock="long long", faintest=double, i=Py_ssize_t)
    cdef int store_weights(self, const double[::1] weights) except -1
    @cython.locals(
        order="long long[::1]", sizes="long long[::1]", c=Py_ssize_t, i=Py_ssize_t, start=Py_ssize_t,
        stop=Py_ssize_t, entries=Py_ssize_t, place=Py_ssize_t, entry=Py_ssize_t,
    )
    cdef int add_counts(self, classes) except -1
    @cython.locals(entry=Py_ssize_t, column=Py_ssize_t, weight=double, value=double, amount=double)
    cdef int add_row(self, Py_ssize_t i) except -1
    cdef inline int flush(self, Py_ssize_t column, Py_ssize_t c) except -1
    @cython.locals(entry=Py_ssize_t)
    cdef int skip_counts(self) except -1
    @cython.locals(total=double, zeros="double[::1]")
    cdef int add_zeros(self) except -1
