cimport cython

from .block cimport as_features
from .records cimport Record

# They hold only text and numbers, so the garbage collector need not follow them.
@cython.no_gc
cdef class Forecast:
    cdef readonly str prediction
    cdef readonly tuple classes
    cdef readonly list scores
    cdef readonly bytes context
    cdef Py_ssize_t top

    @cython.locals(best=list, place=Py_ssize_t, score=double, lowest=double)
    cpdef list likeliest(self, Py_ssize_t count)
    @cython.locals(score=double, rival=double)
    cdef bint beats(self, Py_ssize_t c, Py_ssize_t other) except -1
    cdef int adopt(self, str prediction, tuple classes, list scores) except -1

@cython.final
@cython.no_gc
cdef class Outcome(Forecast):
    cdef readonly str status, reason
    cdef readonly dict reasons
    cdef readonly long long model_version
    cdef readonly str withheld
    cdef double confidence
    cdef Record record

    cdef bint changes_state(self) except -1

@cython.final
@cython.no_gc
cdef class Scored(Forecast):
    cdef readonly str id, label, replaces
    cdef object given
    cdef readonly double weight, since
    cdef readonly long long note

@cython.locals(outcome=Outcome)
cdef Outcome new_outcome(str status, Record record, long long version)
@cython.locals(outcome=Outcome, record=Record)
cpdef Outcome rejection(str reason, long long version, id=*)
cpdef bytes encode_prediction(Outcome outcome, source, app=*, kept=*)
