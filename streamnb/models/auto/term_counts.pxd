cimport cython
from libc.stdint cimport uint64_t

from ...stats.bounded cimport BoundedCounts
from ...stats.counts cimport GROUP, Counts
from ...stats.weights cimport remainder
from .field_counts cimport FieldCounts
from .part cimport Part
from .record cimport Record
from .term_slots cimport SKIPPED, UNKNOWN, TermSlots
from .terms cimport GROUPS, OF_CATEGORIES, OF_PAIRS, OF_TRIPLES, OF_WORDS, Terms

cdef bytes NO_NAME
cdef double FULL_REPEATS


cdef class TermCounts(Part):
    cdef readonly BoundedCounts table
    cdef readonly Counts counts
    cdef readonly TermSlots found
    cdef FieldCounts field_counts
    cdef double[::1] shares

    @cython.final
    cdef int whole(self, Terms terms, Py_ssize_t triples) except? -3
    @cython.final
    @cython.locals(nth=double, tokens=Py_ssize_t, discounted=bint)
    cdef bint discount_repeats(
        self, Terms terms, Py_ssize_t c, double weight, double counted
    ) except -1
    @cython.final
    @cython.locals(name=bytes, key=uint64_t, group=int)
    cdef Py_ssize_t open(self, Terms terms, Py_ssize_t run, Py_ssize_t t) except -1
    @cython.locals(t=Py_ssize_t, held=double)
    cdef int check_learned(self, Record record, Py_ssize_t c, double weight) except -1
    @cython.locals(theirs=Py_ssize_t, f=Py_ssize_t, key=uint64_t, group=Py_ssize_t, slot=Py_ssize_t)
    cdef merge_slots(self, TermCounts other, slots, list fields, list classes, double factor)

    cpdef look_up(self, Record record)
    @cython.locals(t=Py_ssize_t, found=TermSlots, start=Py_ssize_t, stop=Py_ssize_t)
    cpdef learn(self, Record record, Py_ssize_t c, double weight, double unit)
    @cython.locals(t=Py_ssize_t)
    cpdef unlearn(self, Record record, Py_ssize_t c, double weight, double unit)
