cimport cython
from libc.stdint cimport uint64_t


@cython.final
cdef class ValueSample:
    cdef dict values
    cdef list heap
    cdef uint64_t highest, last
    cdef long long visits, due, resting

    cdef bint see(self, uint64_t key, double number, name) except -1
    @cython.locals(held=list)
    cdef int count(self, uint64_t key, double number) except -1
    cdef bint judge(self, name) except -1
    cdef int rest(self) except -1
