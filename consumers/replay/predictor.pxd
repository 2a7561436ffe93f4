cimport cython

from streamnb.engine.outcome cimport Outcome, rejection
from streamnb.engine.records cimport find

from .predictions.writers cimport Writer


@cython.final
cdef class Predictor:
    cdef readonly long long records, unsure
    cdef readonly set lacking
    cdef object engine, assess, rejects

    @cython.locals(records=list, outcome=Outcome)
    cpdef take(self, batch, Writer writer)
    @cython.locals(outcome=Outcome)
    cpdef Outcome outcome_of(self, record, batch, Py_ssize_t index)
