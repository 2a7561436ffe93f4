cimport cython

from ..models.stepwise cimport Stepwise
from .block cimport BlockRow
from .counts cimport Counts
from .waiting.event cimport Event
from .learner cimport Learner
from .lifecycle cimport LifeCycle
from .outcome cimport Forecast, Outcome, new_outcome, rejection
from .records cimport Parser, Record
from .watch cimport LabelWatch

cdef double LONGEST_SKEW


cdef class Engine:
    cdef readonly object model, settings
    cdef public object observer, present
    cdef public long long stored_rule
    cdef readonly long long future_times
    cdef double last_present
    cdef Stepwise steps
    cdef Parser parser
    cdef Learner learner
    cdef LifeCycle life
    cdef Py_ssize_t reason_count

    @cython.locals(record=Record, forecast=Forecast)
    cpdef str apply(self, entry)
    @cython.locals(record=Record, outcome=Outcome)
    cdef Outcome predict(self, source, time, key, bint is_label)
    cdef int bound_time(self, Record record) except -1
    cpdef credible_time(self, double time)
    cdef int settle(self, Outcome outcome) except -1
    cdef int put_in_force(self, settings) except -1
    cdef int notify(self, list observed) except -1

@cython.locals(engine=Engine)
cpdef Engine assembled(model_state, ledger, state_dir, segments, events)
