cimport cython
from libc.math cimport log
from libc.stdint cimport uint64_t

from ...stats.hashing cimport span_key

cdef Py_ssize_t STEPS, LEVELS, SMALLEST
cdef long long LOW_BITS
cdef uint64_t SALT

@cython.locals(mixed=cython.longlong)
cpdef Py_ssize_t level_of(str id) except -1
cpdef uint64_t fingerprint_of(str id) except? 0

@cython.final
cdef class LevelIndex:
    cdef unsigned long long[::1] cells
    cdef Py_ssize_t size, count

    cdef Py_ssize_t home(self, uint64_t fingerprint) noexcept
    cdef Py_ssize_t after(self, Py_ssize_t at) noexcept
    @cython.locals(found=Py_ssize_t)
    cpdef Py_ssize_t address(self, uint64_t fingerprint, Py_ssize_t skipped) except -1
    cpdef list addresses(self)
    cpdef int add(self, uint64_t fingerprint, uint64_t address) except -1
    cdef int insert(self, uint64_t cell) except -1
    cpdef int remove(self, uint64_t fingerprint, uint64_t address) except -1
    @cython.locals(cells=cython.ulonglong[::1], at=Py_ssize_t)
    cdef int resize(self) except -1
