from ....stats.weights cimport Weights
from ..evidence cimport Evidence
from ..field_counts cimport FieldCounts
from ..log_odds cimport LogOdds
from ..part cimport Part
from ..record cimport Record
from ..term_counts cimport TermCounts


cdef class View(Part):
    cdef readonly int channel
    cdef readonly Weights class_weights
    cdef readonly FieldCounts field_counts
    cdef readonly TermCounts term_counts

    cpdef add_evidence(self, Record record, Evidence evidence, double unit)
    cpdef explain(self, Record record, LogOdds odds, Py_ssize_t start, Py_ssize_t stop, double unit)
