cimport cython

from ..stats.weights cimport remainder
from .multinomial cimport MultinomialCore


cdef class ComplementCore(MultinomialCore):
    cdef int add_evidence(self, Py_ssize_t start, Py_ssize_t stop) except -1
    cdef int select(self, Py_ssize_t group) except -1
    cdef double gather(self, Py_ssize_t slot) except -1
