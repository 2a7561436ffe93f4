cimport cython
from libc.stdint cimport uint64_t

from ....stats.vocabulary cimport Vocabulary

cdef enum:
    OLDER, NEWER, EVENTS
cdef enum:
    TIME, USUAL_GAP, RECENT_GAP, PACE
cdef enum:
    WEIGHT, MEAN, M2, RECENT, MOMENTS
cdef enum:
    CLASS_BITS = 10
    CLASS_MASK = 1023
    SERIAL_MASK = 2097151

cdef Py_ssize_t FEW_CLASSES, LABELS_HELD


@cython.final
cdef class Entities:
    cdef readonly Vocabulary keys
    cdef readonly long long dropped
    cdef Py_ssize_t budget, numbers
    cdef int oldest, newest
    cdef int[:, ::1] links, labels, totals
    cdef double[:, ::1] cells

    cpdef int reserve(self, Py_ssize_t rows, Py_ssize_t numbers) except -1
    @cython.locals(slot=Py_ssize_t)
    cdef Py_ssize_t visit(self, uint64_t key) except -1
    cdef int unlink(self, Py_ssize_t slot) except -1
    cdef int clear(self, Py_ssize_t slot) except -1
    @cython.locals(events=int)
    cdef int count_event(self, Py_ssize_t slot) except -1
    @cython.locals(entry=int, held=int)
    cdef int add_label(self, Py_ssize_t slot, int serial, int c) except -1
    cdef int count_label(self, Py_ssize_t slot, Py_ssize_t c, int change) except -1
    cdef inline int age(self, Py_ssize_t slot, int entry) except -1
    cdef int remove_label(self, Py_ssize_t slot, int serial, int c) except -1
    @cython.locals(order="int[::1]", slot=int)
    cdef by_recency(self)
    @cython.locals(order="int[::1]", c=int, there=Py_ssize_t, n=Py_ssize_t)
    cpdef merge(self, Entities other, list numbers, list classes)
    @cython.locals(here=Py_ssize_t, after=double, share=double)
    cdef int absorb(
        self, Py_ssize_t slot, Py_ssize_t n, double weight, double mean, double m2
    ) except -1

cdef int class_of(int entry) noexcept
