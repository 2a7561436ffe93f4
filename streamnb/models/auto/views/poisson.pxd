cimport cython
from libc.math cimport INFINITY as inf, exp, log

from ....stats.moments cimport Moments
from ..evidence cimport Evidence
from ..record cimport Record
from .view cimport View

cdef double RATE_PULL


cdef class PoissonView(View):
    cdef readonly Moments moments

    @cython.locals(highest=double, mean=double, rate=double)
    cpdef int add_evidence(self, Record record, Evidence evidence, double unit) except -1
    cpdef int learn(self, Record record, Py_ssize_t c, double weight, double unit) except -1
    cpdef int unlearn(self, Record record, Py_ssize_t c, double weight, double unit) except -1
