cimport cython
from libc.math cimport sqrt
from libc.stdint cimport uint64_t

from ...stats.bounded cimport BoundedCounts
from ...stats.counts cimport FIRST, GROUP, SIZE, Counts
from ...stats.log_sums cimport LogSums
from .evidence cimport CATEGORY, WORDS, WORDS_ROOT, Evidence
from .presence cimport Presence
from .terms cimport GROUPS, OF_CATEGORIES, OF_WORDS, Terms

cdef int UNKNOWN, REPEAT


@cython.final
cdef class Counted:
    cdef readonly BoundedCounts table
    cdef Counts counts
    cdef int[::1] slots
    cdef long long[::1] stamps
    cdef long long stamp
    cdef double[::1] gains
    cdef LogSums log_sums

    cdef int reserve(self, Py_ssize_t fields, Py_ssize_t classes) except -1
    @cython.locals(t=Py_ssize_t)
    cdef int look_up(self, Terms terms) except -1
    @cython.locals(repeat=bint)
    cdef inline bint is_repeat(self, Py_ssize_t slot) except -1
    cdef int weigh(self, Terms terms, Presence presence, Evidence evidence, double unit) except -1
    @cython.locals(f=Py_ssize_t, offset=int)
    cdef int weigh_tokens(
        self, Py_ssize_t group, Py_ssize_t start, Py_ssize_t stop, Evidence evidence, double unit
    ) except -1
    cdef int select(self, Py_ssize_t group, double unit) except -1
    @cython.locals(known=Py_ssize_t, first=Py_ssize_t, cell=Py_ssize_t, c=Py_ssize_t, seen=bint)
    cdef Py_ssize_t sum_tokens(self, Py_ssize_t start, Py_ssize_t stop) except -1
    @cython.locals(t=Py_ssize_t, name=bytes)
    cdef int learn(self, Terms terms, Py_ssize_t c, double weight, long long now) except -1
    cdef int unlearn(self, Terms terms, Py_ssize_t c, double weight) except -1
    cdef int clear(self, Py_ssize_t f) except -1
    @cython.locals(theirs=Py_ssize_t, f=Py_ssize_t, key=uint64_t, group=Py_ssize_t, slot=Py_ssize_t)
    cpdef merge(self, Counted other, slots, list fields, list classes, double factor, long long now)
