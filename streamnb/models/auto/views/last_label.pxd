from ..evidence cimport Evidence
from ..log_odds cimport LogOdds
from ..record cimport Record
from .view cimport View

cdef Py_ssize_t NO_FIELD


cdef class LastLabelView(View):
    cdef Py_ssize_t label

    cpdef int add_evidence(self, Record record, Evidence evidence, double unit) except -1
    cpdef int explain(
        self, Record record, LogOdds odds, Py_ssize_t start, Py_ssize_t stop, double unit
    ) except -1
    cpdef int learn(self, Record record, Py_ssize_t c, double weight, double unit) except -1
