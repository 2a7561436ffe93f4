cimport cython

from streamnb.engine.outcome cimport Outcome
from streamnb.engine.records cimport Record

from .evaluation.recorder cimport Recorder


@cython.final
cdef class Feed:
    cdef readonly long long records, predicted, skipped
    cdef object process, reject, publish
    cdef Recorder recorder

    @cython.locals(records=list, envelopes=list, outcome=Outcome, parts=Record)
    cpdef take(self, batch)
