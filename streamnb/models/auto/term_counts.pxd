cimport cython
from libc.stdint cimport uint64_t

from ...stats.bounded cimport BoundedCounts
from ...stats.counts cimport GROUP, Counts
from ...stats.weights cimport remainder
from .field_counts cimport FieldCounts
from .part cimport Part
from .record cimport Record
from .terms cimport GROUPS, OF_CATEGORIES, OF_PAIRS, OF_TRIPLES, OF_WORDS, Terms

cdef int UNKNOWN, SKIPPED, LARGE_SCRIPTS
cdef double FULL_REPEATS
cdef Py_ssize_t STRANGE_WORDS


cdef class TermCounts(Part):
    cdef readonly BoundedCounts table
    cdef readonly Counts counts
    cdef readonly int[::1] slots
    cdef FieldCounts field_counts
    cdef long long[::1] stamps
    cdef long long stamp
    cdef double[::1] shares

    @cython.final
    @cython.locals(word=Py_ssize_t, stop=Py_ssize_t, excess=Py_ssize_t, text=str, t=Py_ssize_t)
    cdef int skip_padding(self, Terms terms, Py_ssize_t run) except -1
    @cython.final
    cdef int whole(self, Terms terms, Py_ssize_t triples) except? -3
    @cython.final
    @cython.locals(nth=double, tokens=Py_ssize_t, discounted=bint)
    cdef bint discount_repeats(
        self, Terms terms, Py_ssize_t c, double weight, double counted
    ) except -1
    @cython.final
    @cython.locals(repeat=bint)
    cdef inline bint is_repeat(self, Py_ssize_t slot) except -1
    @cython.locals(t=Py_ssize_t, held=double)
    cdef int check_learned(self, Record record, Py_ssize_t c, double weight) except -1
    @cython.locals(theirs=Py_ssize_t, f=Py_ssize_t, key=uint64_t, group=Py_ssize_t, slot=Py_ssize_t)
    cdef merge_slots(self, TermCounts other, slots, list fields, list classes, double factor)

    @cython.locals(t=Py_ssize_t)
    cpdef look_up(self, Record record)
    @cython.locals(t=Py_ssize_t, name=bytes, start=Py_ssize_t, stop=Py_ssize_t)
    cpdef learn(self, Record record, Py_ssize_t c, double weight, double unit)
    @cython.locals(t=Py_ssize_t)
    cpdef unlearn(self, Record record, Py_ssize_t c, double weight, double unit)
