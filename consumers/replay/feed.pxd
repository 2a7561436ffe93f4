cimport cython

from streamnb.engine.block cimport BlockRow
from streamnb.engine.outcome cimport Outcome
from streamnb.engine.records cimport Record

from .predictions.writers cimport Writer


@cython.final
cdef class Feed:
    cdef readonly long long records, predicted, skipped, unlabelled
    cdef readonly set lacking
    cdef readonly double earliest, latest
    cdef double longest_step_back, last_time
    cdef long long steps_back, steps_forward
    cdef object process, reject
    cdef Writer writer

    @cython.locals(records=list, envelopes=list, outcome=Outcome)
    cpdef take(self, batch)
    @cython.locals(time=double)
    cdef int note(self, Record event) except -1
