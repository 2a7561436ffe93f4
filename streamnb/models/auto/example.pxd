cimport cython
from libc.math cimport NAN as nan
from libc.stdint cimport uint64_t

from ...stats.hashing cimport mixed, whole_key
from .evidence cimport Evidence
from .record cimport Record
from .term_counts cimport TermCounts
from .term_slots cimport TermSlots
from .terms cimport GROUPS, OF_CATEGORIES, Terms

cdef double CATEGORY_UNIT, SMALL_WHOLE
cdef uint64_t CODE_MASK
cdef Py_ssize_t HEADER, MOST_PAIRS, TREE_FIELDS


@cython.final
cdef class Hashes:
    cdef int[::1] values
    cdef Py_ssize_t count

    cdef inline int add(self, uint64_t key) except -1
    @cython.locals(count=Py_ssize_t)
    cdef int add_known(
        self, Terms terms, TermSlots found, Py_ssize_t start, Py_ssize_t stop
    ) except -1
    cdef load(self, values)


@cython.final
cdef class Example:
    cdef Evidence evidence
    cdef double[::1] inputs
    cdef int[::1] given, discrete
    cdef int[:, ::1] paired
    cdef unsigned long long[::1] keys
    cdef Hashes tokens, pairs
    cdef Py_ssize_t size, discrete_count
    cdef double weight

    cdef int clear(self) except -1
    cdef inline int put(self, Py_ssize_t f, double value) except -1
    @cython.locals(t=Py_ssize_t, f=Py_ssize_t, code=uint64_t, value=double, whole=cython.longlong)
    cdef int read(self, Record record, TermCounts term_counts, double once) except -1
    cdef inline int note_discrete(self, Py_ssize_t f, uint64_t key) except -1
    @cython.locals(apart=Py_ssize_t, i=Py_ssize_t)
    cdef int pair_up(self) except -1
    cdef Py_ssize_t packed_size(self) except -1
    cdef object pack(self)
    @cython.locals(classes=Py_ssize_t, count=Py_ssize_t, size=Py_ssize_t, at=Py_ssize_t)
    cdef int unpack(self, double[::1] numbers) except -1

cpdef int short_hash(uint64_t key) noexcept
