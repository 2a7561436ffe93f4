cimport cython
from libc.math cimport INFINITY as inf

from .weights cimport remainder

cdef enum:
    LOW, HIGH, POOLED

cdef double CHANCE_CONTRAST, CONTRAST_COST, END_CONTRAST, FLUKE_RECORDS
cdef Py_ssize_t END_BINS

@cython.final
cdef class Histogram:
    cdef readonly Py_ssize_t fields, classes, most
    cdef int[::1] sizes, found
    cdef double[:, :, ::1] bins, counts

    @cython.locals(b=Py_ssize_t, step=Py_ssize_t)
    cdef int locate(self, int[::1] fields, double[::1] values, Py_ssize_t size) except -1
    @cython.locals(b=Py_ssize_t)
    cdef Py_ssize_t nearest(self, Py_ssize_t f, double value) except -1
    @cython.locals(b=Py_ssize_t)
    cdef int update(
        self, Py_ssize_t f, Py_ssize_t c, double value, double weight, double unit
    ) except -1
    @cython.locals(later=Py_ssize_t)
    cdef int open(self, Py_ssize_t f, Py_ssize_t b, double value) except -1
    @cython.locals(first=Py_ssize_t, cheapest=double, cost=double, total=double)
    cdef int join_cheapest(self, Py_ssize_t f, double unit) except -1
    @cython.locals(squares=double, at_end=bint, beyond_chance=double)
    cdef double contrast(self, Py_ssize_t f, Py_ssize_t b, double unit) except -1
    cdef inline int copy_bin(self, Py_ssize_t f, Py_ssize_t source, Py_ssize_t target) except -1
    cpdef int remove(self, Py_ssize_t f, Py_ssize_t c, double value, double weight) except -1
    cpdef tuple row(self, Py_ssize_t f)
    cpdef int clear(self, Py_ssize_t f) except -1
    @cython.locals(theirs=Py_ssize_t, f=Py_ssize_t)
    cpdef merge(self, Histogram other, list fields, list classes, double factor)
