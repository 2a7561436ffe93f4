cimport cython
from libc.math cimport fabs, floor, log10, sqrt

from .weights cimport remainder

cdef double ROUNDING, PRECISION


@cython.final
cdef class Moments:
    cdef readonly Py_ssize_t fields, classes
    cdef readonly double[:, ::1] weights, means, m2
    cdef double[:, :, ::1] errors
    cdef readonly double pooled_mean, pooled_variance

    cpdef int reserve(self, Py_ssize_t fields, Py_ssize_t classes) except -1
    @cython.locals(start=Py_ssize_t, stop=Py_ssize_t, offset=Py_ssize_t)
    cpdef int update(
        self, int[::1] fields, double[::1] values, Py_ssize_t size, Py_ssize_t c, double weight
    ) except -1
    cdef inline void absorb(
        self, Py_ssize_t f, Py_ssize_t c, double weight, double mean, double m2
    ) noexcept
    cpdef int add(self, Py_ssize_t f, Py_ssize_t c, double weight, double mean, double m2) except -1
    cpdef double variance(self, Py_ssize_t f, Py_ssize_t c) except -1
    @cython.locals(weight=double, variance=double)
    cdef void find_precisions(
        self, Py_ssize_t c, Py_ssize_t start, Py_ssize_t stop, double[:, ::1] found
    ) noexcept
    @cython.locals(total=double, offset=double, m2=double)
    cpdef int pool(self, Py_ssize_t f) except -1
    @cython.locals(mean=double, sum_error=double, m2_error=double)
    cpdef bint remove(self, Py_ssize_t f, Py_ssize_t c, double value, double weight) except -1
    cpdef bint can_remove(self, Py_ssize_t f, Py_ssize_t c, double value, double weight) except -1
    cpdef int clear(self, Py_ssize_t f) except -1
    cdef int put(
        self, Py_ssize_t f, Py_ssize_t c, double weight, double mean, double m2,
        double sum_error, double m2_error,
    ) except -1

@cython.locals(stop=Py_ssize_t)
cdef Py_ssize_t run_end(int[::1] fields, Py_ssize_t start, Py_ssize_t size) noexcept
@cython.locals(larger=double, smaller=double)
cdef double joined(double first, double second) noexcept
cdef double beyond_rounding(double variance, double mean) noexcept
@cython.locals(short=double)
cdef double tidied(double value, double error) except? -1
