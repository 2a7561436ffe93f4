cimport cython
from libc.math cimport NAN as nan, floor

from ..record cimport DATE, EPOCH, Record

cdef double FIRST_EPOCH, LAST_EPOCH, DAY, HOUR


@cython.final
cdef class Calendar:
    cdef dict given_kinds, names
    cdef list entities
    cdef double latest

    @cython.locals(written=double, counted=double, seconds=double)
    cdef int read(self, Record record) except -1
    @cython.locals(names=object)
    cdef bint add_date(self, Record record, Py_ssize_t position, double local) except -1

cdef double hour_of(double seconds) noexcept
cdef double weekday_of(double seconds) noexcept
@cython.locals(years=int, days=int, digits=int, value=int, character=Py_UCS4)
cdef bint looks_like_date(str text) except -1
