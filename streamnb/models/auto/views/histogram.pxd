cimport cython
from libc.math cimport log

from ....stats.hashing cimport is_whole
from ....stats.histogram cimport HIGH, LOW, POOLED, Histogram
from ..evidence cimport Evidence
from ..field_counts cimport says_something
from ..parsed cimport BY_VALUE
from ..record cimport Record
from .view cimport View

cdef double TAIL_LIFT, TAIL_RECORDS


cdef class HistogramView(View):
    cdef readonly Histogram histogram
    cdef int[::1] nearest

    @cython.final
    @cython.locals(is_tail=bint, least=double, share=double, b=Py_ssize_t)
    cdef inline int add_tail(self, Py_ssize_t f, Evidence evidence, double unit) except -1

    @cython.locals(undecided=Py_ssize_t)
    cpdef look_up(self, Record record)
    @cython.locals(term=Py_ssize_t)
    cpdef add_evidence(self, Record record, Evidence evidence, double unit)
    cpdef learn(self, Record record, Py_ssize_t c, double weight, double unit)
    cpdef unlearn(self, Record record, Py_ssize_t c, double weight, double unit)
