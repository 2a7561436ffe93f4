cimport cython
from libc.math cimport log

from ..stats.moments cimport Moments, run_end
from .core cimport Core

cdef int FRESH, ALL_STALE
cdef double TAU, STAND_IN


cdef class GaussianCore(Core):
    cdef Moments moments
    cdef double[:, ::1] centres, steepness, log_peaks
    cdef int[::1] stale
    cdef unsigned char[::1] borrows

    cdef int read(self, x) except -1
    cdef Py_ssize_t prepare(self) except -1
    cdef int add_evidence(self, Py_ssize_t start, Py_ssize_t stop) except -1
    @cython.final
    @cython.locals(total=double)
    cdef void add_densities(self, Py_ssize_t start, Py_ssize_t stop, Py_ssize_t offset) noexcept
    cdef object term_name(self, Py_ssize_t term)
    cdef list new_fields(self)
    cdef int add_row(self, Py_ssize_t c, double weight) except -1
    cdef int remove_row(self, Py_ssize_t c, double weight, bint last) except -1
    @cython.final
    cdef int outdate(self, Py_ssize_t c) except -1
    @cython.final
    cdef inline int refresh(self, Py_ssize_t f) except -1
    @cython.final
    cdef int refresh_field(self, Py_ssize_t f, bint all_stale) except -1
    @cython.final
    cdef inline bint refresh_own(self, Py_ssize_t f, Py_ssize_t c) except -1
