cimport cython
from libc.math cimport exp

from ...stats.weights cimport remainder
from ..batch.table cimport Table
from ..core cimport Core
from .evidence cimport Evidence
from .field_counts cimport FieldCounts
from .log_odds cimport LogOdds
from .mixer cimport Mixer
from .part cimport Part
from .record cimport BY_VALUE, IGNORED, Record
from .step_scale cimport StepScale
from .term_counts cimport TermCounts
from .views.view cimport View


cdef class AutoCore(Core):
    cdef readonly TermCounts term_counts
    cdef readonly long long unusable_values, cut_texts, dropped_fields
    cdef dict given_kinds
    cdef Record record
    cdef FieldCounts field_counts
    cdef list views, parts
    cdef int[::1] ends
    cdef Evidence evidence
    cdef Mixer mixer
    cdef StepScale step_scale
    cdef bint is_mixed

    cdef int look_up(self) except -1
    cdef int step(self, Py_ssize_t c, double w, double size) except -1
    @cython.locals(total=double)
    cdef int undo_priors(self) except -1
    cdef int check_learned(self, Py_ssize_t c, double weight) except -1
    cdef int kind_for(self, name) except -1
    cdef bint admit(self, list names, bint evict) except -1
    cdef int open_field(self, Py_ssize_t f) except -1
    cdef int name_field(self, Py_ssize_t f) except -1

    cdef int read(self, x) except -1
    cdef int read_row(self, Table table, Py_ssize_t i) except -1
    cdef int check_numbers(self, Table table) except -1
    cdef int check_columns(self, Table table) except -1
    @cython.locals(records=double)
    cdef Py_ssize_t prepare(self) except -1
    cdef int add_evidence(self, Py_ssize_t start, Py_ssize_t stop) except -1
    @cython.locals(odds=LogOdds)
    cdef dict shares(self, Py_ssize_t chosen, Py_ssize_t rival)
    cdef int train(self, Py_ssize_t c, double w) except -1
    cdef int untrain(self, Py_ssize_t c, double w) except -1
    cdef int add_row(self, Py_ssize_t c, double weight) except -1
    cdef int remove_row(self, Py_ssize_t c, double weight, bint last) except -1
