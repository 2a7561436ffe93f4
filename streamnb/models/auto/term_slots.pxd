cimport cython
from libc.stdint cimport uint64_t

from ...stats.bounded cimport BoundedCounts
from ...stats.counts cimport GROUP, Counts
from ...stats.vocabulary cimport Vocabulary
from .terms cimport GROUPS, OF_CATEGORIES, OF_TRIPLES, Terms

cdef enum:
    UNKNOWN = -1
    SKIPPED = -2
cdef enum:
    CACHED_WORDS = 2048
    CACHED_TRIPLES = 16

cdef int LARGE_SCRIPTS
cdef Py_ssize_t STRANGE_WORDS
cdef uint64_t MASK


@cython.final
cdef class TermSlots:
    cdef Vocabulary vocabulary
    cdef Counts counts
    cdef readonly int[::1] slots
    cdef int[::1] known, before, originals
    cdef unsigned long long[::1] keys
    cdef long long[::1] met
    cdef long long origin
    cdef int bits
    cdef int[:, ::1] expansions

    cdef int make_room(self, Py_ssize_t count) except -1
    @cython.locals(size=Py_ssize_t)
    cdef int look_up(self, Terms terms) except -1
    @cython.locals(place=Py_ssize_t)
    cdef inline Py_ssize_t original(self, Terms terms, Py_ssize_t t) noexcept
    @cython.locals(size=Py_ssize_t, t=Py_ssize_t, kind=int)
    cdef int find_all_but_triples(self, Terms terms) except -1
    @cython.locals(is_stale=bint)
    cdef inline int checked(self, int slot, int group) except -3
    @cython.locals(
        text=str, word=Py_ssize_t, start=Py_ssize_t, stop=Py_ssize_t, t=Py_ssize_t, is_padding=bint
    )
    cdef int find_triples(self, Terms terms, Py_ssize_t run) except -1
    @cython.locals(row=Py_ssize_t, column=Py_ssize_t, slot=int)
    cdef inline int find_triple(self, uint64_t key, int word, Py_ssize_t nth) except -3
    @cython.locals(excess=Py_ssize_t, t=Py_ssize_t)
    cdef bint is_padded(self, Terms terms, Py_ssize_t words) except -1
