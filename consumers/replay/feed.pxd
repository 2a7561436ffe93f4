cimport cython

from streamnb.engine.outcome cimport Outcome
from streamnb.engine.records cimport Record


@cython.final
cdef class Feed:
    cdef readonly long long records, predicted, skipped
    cdef object process, recorder, reject, publish

    @cython.locals(records=list, envelopes=list, outcome=Outcome, parts=Record)
    cpdef take(self, batch)
