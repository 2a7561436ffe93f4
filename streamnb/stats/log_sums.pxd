cimport cython
from libc.math cimport INFINITY as inf, log

from .counts cimport FIRST, SIZE, Counts


@cython.final
cdef class LogSums:
    cdef double[::1] sums, products, terms

    cdef int start(self, Py_ssize_t classes) except -1
    cdef int add_terms(self, Py_ssize_t classes, double times) except -1
    @cython.locals(product=double)
    cdef inline int add(self, Py_ssize_t c, double probability, double times) except -1
    @cython.locals(filled=Py_ssize_t, first=Py_ssize_t, cell=Py_ssize_t, is_filled=bint)
    cdef Py_ssize_t add_counts(
        self, Counts counts, int[::1] slots, Py_ssize_t start, Py_ssize_t stop, double[::1] gains
    ) except -1
    cdef double total(self, Py_ssize_t c) except? -1
