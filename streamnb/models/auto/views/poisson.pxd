cimport cython
from libc.math cimport INFINITY as inf, exp, log

from ..evidence cimport Evidence
from ..record cimport Record
from .moments cimport MomentsView

cdef double RATE_PULL


cdef class PoissonView(MomentsView):
    @cython.locals(highest=double, mean=double, rate=double)
    cpdef add_evidence(self, Record record, Evidence evidence, double unit)
    cpdef learn(self, Record record, Py_ssize_t c, double weight, double unit)
    cpdef unlearn(self, Record record, Py_ssize_t c, double weight, double unit)
