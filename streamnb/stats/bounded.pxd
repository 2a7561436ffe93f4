cimport cython
from libc.stdint cimport uint64_t

from .counts cimport Counts
from .vocabulary cimport Vocabulary

cdef Py_ssize_t NAME_BYTES, rivals, CELLS_PER_SLOT


@cython.final
cdef class BoundedCounts:
    cdef readonly Vocabulary vocabulary
    cdef readonly Counts counts
    cdef readonly long long dropped
    cdef Py_ssize_t capacity, cursor
    cdef long long[::1] opened

    cpdef Py_ssize_t find(self, uint64_t key, Py_ssize_t group) except -2
    @cython.locals(slot=Py_ssize_t)
    cpdef Py_ssize_t open(self, uint64_t key, Py_ssize_t group, bytes name, long long now) except -1
    @cython.locals(rarest=Py_ssize_t, least=double, seen=Py_ssize_t, window=Py_ssize_t)
    cdef Py_ssize_t rarest(self, bint filled_only) except -1
    cpdef int trim(self) except -1
