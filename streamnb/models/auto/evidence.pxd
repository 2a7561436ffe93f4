cimport cython
from libc.math cimport sqrt

cdef double INDEPENDENT_TERMS


@cython.final
cdef class Evidence:
    cdef readonly Py_ssize_t count, classes
    cdef readonly double[:, ::1] table
    cdef readonly double[::1] scales, shares, log_shares
    cdef readonly int[::1] fields, channels

    cpdef Py_ssize_t open(self, Py_ssize_t f, int channel, double scale) except -1
    cdef int grow(self) except -1
    cpdef int reserve(self, Py_ssize_t classes) except -1
    @cython.locals(count=Py_ssize_t, given=Py_ssize_t)
    cdef int damp(self, unsigned char[::1] is_derived) except -1
    @cython.locals(term=Py_ssize_t)
    cpdef int bound_likelihoods(self, Py_ssize_t first) except -1
    cpdef int bound_roots(self, Py_ssize_t first) except -1
    @cython.locals(amount=double)
    cdef void project(self, double[::1] amounts, double[::1] sums) noexcept
