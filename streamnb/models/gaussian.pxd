from ..stats.moments cimport Moments
from .batch.table cimport Table
from .core cimport Core
from .curves cimport Curves


cdef class GaussianCore(Core):
    cdef Moments moments
    cdef Curves curves

    cdef int read(self, x) except -1
    cdef int read_row(self, Table table, Py_ssize_t i) except -1
    cdef int add_evidence(self, Py_ssize_t start, Py_ssize_t stop) except -1
    cdef object term_name(self, Py_ssize_t term)
    cdef list new_fields(self)
    cdef int add_row(self, Py_ssize_t c, double weight) except -1
    cdef int remove_row(self, Py_ssize_t c, double weight, bint last) except -1
