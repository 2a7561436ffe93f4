cimport cython
from libc.math cimport log

from ..evidence cimport Evidence
from ..log_odds cimport LogOdds
from ..record cimport Record
from ..terms cimport GROUPS, OF_TRIPLES
from .view cimport View


cdef class NoveltyView(View):
    cdef readonly double[:, ::1] repeated

    @cython.final
    cdef int count(self, Record record, Py_ssize_t c, double weight) except -1

    @cython.locals(f=Py_ssize_t, term=Py_ssize_t, c=Py_ssize_t, novel=double)
    cpdef add_evidence(self, Record record, Evidence evidence, double unit)
    cpdef explain(self, Record record, LogOdds odds, Py_ssize_t start, Py_ssize_t stop, double unit)
    cpdef learn(self, Record record, Py_ssize_t c, double weight, double unit)
    cpdef unlearn(self, Record record, Py_ssize_t c, double weight, double unit)
