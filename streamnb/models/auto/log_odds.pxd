cimport cython

from .evidence cimport Evidence
from .mixer cimport Mixer


@cython.final
cdef class LogOdds:
    cdef readonly list names
    cdef readonly Evidence evidence
    cdef readonly Py_ssize_t chosen, rival
    cdef Mixer mixer
    cdef double scale
    cdef dict shares

    cpdef double weight(self, Py_ssize_t term) except? -1
    cpdef double share(self, Py_ssize_t term) except? -1
    cpdef field_name(self, Py_ssize_t term)
    cpdef int credit(self, name, double share) except -1
