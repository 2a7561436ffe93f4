cimport cython

from .records cimport Record

cdef class Forecast:
    cdef readonly str prediction
    cdef readonly tuple classes
    cdef readonly list scores
    cdef readonly bytes context

    cdef void adopt(self, str prediction, tuple classes, list scores)

@cython.final
cdef class Outcome(Forecast):
    cdef readonly str status, reason
    cdef readonly dict reasons
    cdef readonly long long model_version
    cdef Record record

    cdef bint changes_state(self) except -1

@cython.final
cdef class Scored(Forecast):
    cdef readonly str id, label, replaces
    cdef readonly dict features
    cdef readonly double weight, since

@cython.locals(outcome=Outcome)
cdef Outcome new_outcome(str status, Record record, long long version)
cpdef bytes encode_prediction(Outcome outcome, source, app=*, kept=*)
