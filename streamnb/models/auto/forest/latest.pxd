cimport cython
from libc.math cimport INFINITY as inf, NAN as nan

from ..example cimport Example
from .relevance cimport IMPORTANCE, SPREAD, SPREADS, Relevance

cdef enum:
    VALUE, SCALE, MOST

cdef double LARGEST_NUMBER
cdef double CATEGORY_DISTANCE, NUMBER_DISTANCE, SPREAD_GROWTH, SPREAD_RECORDS
cdef Py_ssize_t LAP


@cython.final
cdef class Latest:
    cdef Py_ssize_t fields, classes, kept, size
    cdef long long aims
    cdef double each
    cdef long long[::1] clocks
    cdef long long[:, ::1] met
    cdef int[::1] given
    cdef double[:, ::1] target
    cdef double[:, :, ::1] rows

    @cython.locals(total=double, most=double, value=double, importance=double)
    cdef void aim(self, Example example, Relevance relevance) noexcept
    cdef Py_ssize_t age(self, Py_ssize_t c, Py_ssize_t visit) noexcept
    @cython.locals(row=Py_ssize_t)
    cdef bint is_unmet(self, Py_ssize_t c, Py_ssize_t visit) noexcept
    cdef Py_ssize_t length(self) noexcept
    @cython.locals(row=Py_ssize_t, total=double, apart=double, most=double)
    cdef double distance(self, Py_ssize_t c, Py_ssize_t visit) noexcept
    @cython.locals(row=Py_ssize_t)
    cdef Py_ssize_t add(self, Example example, Py_ssize_t c) except -1
    @cython.locals(row=Py_ssize_t, i=Py_ssize_t, square=double, records=double)
    cdef int measure_spreads(self, Example example, Py_ssize_t c, Relevance relevance) except -1
    @cython.locals(row=Py_ssize_t, age=Py_ssize_t)
    cdef void erase(self, Example example, Py_ssize_t c)
    @cython.locals(holds_any=bint)
    cdef bint agrees(self, Py_ssize_t c, Py_ssize_t row, Example example) except -1
    cdef adopt(self, Latest other, fields, list classes)
