cimport cython
from libc.math cimport ceil, log

from .kept cimport Kept, new_kept

cdef Py_ssize_t PAGE_SIZE, SLOT_BYTES, STEPS, LEVELS
cdef long long LOW_BITS
cdef double ROOMY

@cython.locals(mixed=cython.longlong)
cpdef Py_ssize_t level_of(str id) except -1
cdef dict new_level()
cdef Py_ssize_t slots_of(Kept kept) except -1

@cython.final
cdef class Queue:
    cdef object pages, last
    cdef set captured
    cdef Kept head
    cdef Py_ssize_t count, slots

    cdef dict own(self, number)
    cdef void push(self, Kept kept)
    cdef void remove(self, Kept kept)
    cdef void replace(self, Kept old, Kept kept)
    @cython.locals(page=dict)
    cdef Kept oldest(self)
    cdef list capture(self)

@cython.final
cdef class Table:
    cdef Py_ssize_t capacity
    cdef double cut
    cdef list levels, leaving
    cdef Queue waiting, labelled, early
    cdef bint has_points

    cdef Queue queue_of(self, Kept kept)
    @cython.locals(level=dict)
    cdef Kept find(self, str id)
    @cython.locals(stored=Kept, plain=Kept)
    cdef str spelling_of(self, str id)
    @cython.locals(level=dict)
    cdef void add(self, Kept kept)
    @cython.locals(level=dict)
    cdef void remove(self, Kept kept)
    cdef Kept pop_older(self, Queue queue, double moment)
    @cython.locals(kept=Kept)
    cdef void restamp(self, id, double moment)
    cdef bint admits(self, str id) except -1
    cdef double share(self) except? -1
    cdef bint is_overfull(self) noexcept
    cdef Py_ssize_t forget_labelled(self) except -1
    @cython.locals(level=dict, kept=Kept, closed=Py_ssize_t)
    cdef Py_ssize_t thin(self) except -1
    cdef list capture(self)
    @cython.locals(kept=Kept)
    cdef void restore(self, double cut, events)
