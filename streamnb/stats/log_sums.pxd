cimport cython
from libc.math cimport INFINITY as inf, log


@cython.final
cdef class LogSums:
    cdef double[::1] sums, products, terms

    cdef int start(self, Py_ssize_t classes) except -1
    cdef int add_terms(self, Py_ssize_t classes, double times) except -1
    cdef int add(self, Py_ssize_t c, double probability, double times) except -1
    cdef double total(self, Py_ssize_t c) except? -1
