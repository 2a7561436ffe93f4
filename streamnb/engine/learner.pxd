cimport cython

from ..models.batch.table cimport Table
from ..models.stepwise cimport Stepwise, steps_of
from .block cimport BlockRow
from .outcome cimport Outcome
from .records cimport Record


@cython.final
cdef class Learner:
    cdef Stepwise steps
    cdef Table table
    cdef long long revision
    cdef bint has_time_field, takes_table
    cdef Py_ssize_t top
    cdef double min_confidence
    cdef str unsure
    cdef dict thresholds, declared, labels_by_name, spellings
    cdef list named
    cdef tuple names, identities

    cdef int configure(self, settings) except -1
    cdef int note_spellings(self) except -1
    cdef str class_named(self, str label)
    cdef int refresh(self) except -1
    cdef int name_classes(self) except -1
    cdef label_named(self, str name)
    cdef int check(self, str name) except -1
    cdef int read_event(self, Record record, bytes context) except -1
    @cython.locals(table=Table)
    cdef bint read_row(self, BlockRow row) except -1
    cdef int read_waiting(self, dict features, bytes context) except -1
    @cython.locals(best=Py_ssize_t, count=Py_ssize_t, c=Py_ssize_t, scores=list)
    cdef int predict(self, Outcome outcome) except -1
    cdef int forecast(self, Outcome outcome) except -1
    cdef int abstain(self, Outcome outcome) except -1
    @cython.locals(reached=Py_ssize_t, free=Py_ssize_t, c=Py_ssize_t)
    cdef Py_ssize_t decide(self, Py_ssize_t likeliest) except -1
    cdef Py_ssize_t likelier(self, Py_ssize_t c, Py_ssize_t other, Py_ssize_t likeliest) except -1
    cdef int learn(self, str name, double weight) except -1
    cdef int unlearn(self, str name, double weight, long long learned_at) except -1
    cdef explanation(self, label, versus)
    cdef dict reasons(self, str name, Py_ssize_t count)
