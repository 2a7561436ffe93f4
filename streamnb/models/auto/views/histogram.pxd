from ....stats.hashing cimport is_whole
from ....stats.histogram cimport HIGH, LOW, POOLED, Histogram
from ..evidence cimport Evidence
from ..field_counts cimport says_something
from ..record cimport BY_VALUE, Record
from .view cimport View


cdef class HistogramView(View):
    cdef readonly Histogram histogram

    cpdef int look_up(self, Record record) except -1
    cpdef int add_evidence(self, Record record, Evidence evidence, double unit) except -1
    cpdef int learn(self, Record record, Py_ssize_t c, double weight, double unit) except -1
    cpdef int unlearn(self, Record record, Py_ssize_t c, double weight, double unit) except -1
