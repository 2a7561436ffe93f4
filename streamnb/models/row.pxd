cimport cython
from libc.math cimport NAN as nan

from .fields cimport Fields

cdef double LARGEST


@cython.final
cdef class Row:
    cdef readonly Py_ssize_t size
    cdef readonly list unknown
    cdef double lowest
    cdef bint is_current
    cdef readonly int[::1] slots
    cdef readonly double[::1] values
    cdef int[::1] recent_slots, spare_slots, starts
    cdef double[::1] spread, spare_values
    cdef Py_ssize_t room, spread_room
    cdef list recent_names

    cdef int clear(self) except -1
    @cython.locals(position=Py_ssize_t, size=Py_ssize_t)
    cdef int read_numbers(self, x, Fields fields) except -1
    cdef inline int close_gaps(self, Py_ssize_t slot_count) except -1
    cdef inline Py_ssize_t field_at(self, Py_ssize_t position, name, Fields fields) except -2
    cdef Py_ssize_t look_up(self, Py_ssize_t position, name, Fields fields) except -2
    cdef int forget(self, Py_ssize_t slot) except -1
    cdef inline double number(self, name, value) except? -1
    cdef inline int push(self, Py_ssize_t slot, double value) except -1
    cdef int grow(self) except -1
    @cython.locals(is_unsorted=int, i=Py_ssize_t)
    cdef int sort(self, Py_ssize_t slot_count) except -1
    @cython.locals(kept=Py_ssize_t, held=double)
    cdef int sweep(self, Py_ssize_t slot_count) except -1
    @cython.locals(j=Py_ssize_t)
    cdef int insertion_sort(self) except -1
    @cython.locals(shift=int, digit=Py_ssize_t)
    cdef int radix_sort(self, Py_ssize_t slot_count) except -1
    @cython.locals(kept=Py_ssize_t)
    cdef int add_up_repeats(self) except -1

cpdef dict as_dict(x)
cdef double converted(name, value) except? -1
