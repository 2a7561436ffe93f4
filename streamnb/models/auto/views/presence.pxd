from ..evidence cimport Evidence
from ..field_counts cimport says_something, smoothed
from ..record cimport Record
from .view cimport View


cdef class PresenceView(View):
    cpdef add_evidence(self, Record record, Evidence evidence, double unit)
