cimport cython
from libc.math cimport sqrt

from ....stats.log_sums cimport LogSums
from ..evidence cimport Evidence
from ..log_odds cimport LogOdds
from ..record cimport Record
from ..terms cimport GROUPS, OF_CATEGORIES, OF_TRIPLES, OF_WORDS
from .view cimport View

cdef double TOKEN_FLOOR
cdef int KINDS


cdef class TextView(View):
    cdef double[::1] gains
    cdef LogSums log_sums

    @cython.final
    cdef int select(self, Py_ssize_t group, double unit) except -1
    @cython.final
    cdef Py_ssize_t sum_tokens(self, Py_ssize_t start, Py_ssize_t stop) except -1

    @cython.locals(group=Py_ssize_t, channel=int)
    cpdef add_evidence(self, Record record, Evidence evidence, double unit)
    @cython.locals(group=Py_ssize_t, kind=Py_ssize_t, end=Py_ssize_t, name=object)
    cpdef explain(self, Record record, LogOdds odds, Py_ssize_t start, Py_ssize_t stop, double unit)
