cimport cython

from ..models.stepwise cimport Stepwise, steps_of
from .block cimport BlockRow, Selection
from .outcome cimport Outcome
from .records cimport Record


@cython.final
cdef class Learner:
    cdef Stepwise steps
    cdef Selection selection
    cdef bint has_time_field, takes_floats, takes_selection
    cdef Py_ssize_t top
    cdef double min_confidence
    cdef str unsure
    cdef dict thresholds, declared, labels_by_name, spellings
    cdef list labels, named
    cdef tuple names, identities

    cdef void configure(self, settings)
    cdef void note_spellings(self)
    cdef str class_named(self, str label)
    cdef void refresh(self)
    cdef bint is_current(self) except -1
    cdef label_named(self, str name)
    cdef void check(self, str name)
    @cython.locals(row=BlockRow)
    cdef void read_event(self, Record record, bytes context)
    cdef bint takes_row(self, BlockRow row) except -1
    cdef void read_waiting(self, dict features, bytes context)
    @cython.locals(best=Py_ssize_t, count=Py_ssize_t, c=Py_ssize_t)
    cdef void forecast(self, Outcome outcome)
    cdef void abstain(self, Outcome outcome)
    @cython.locals(reached=Py_ssize_t, free=Py_ssize_t, c=Py_ssize_t)
    cdef Py_ssize_t decide(self, Py_ssize_t likeliest) except -1
    cdef Py_ssize_t likelier(self, Py_ssize_t c, Py_ssize_t other, Py_ssize_t likeliest) except -1
    cdef void learn(self, str name, double weight)
    cdef void unlearn(self, str name, double weight, long long learned_at)
    cdef explanation(self, label, versus)
    cdef dict reasons(self, str name, Py_ssize_t count)
