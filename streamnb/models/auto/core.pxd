cimport cython
from libc.math cimport INFINITY as inf, NAN as nan

from ..batch.table cimport Table
from ..core cimport Core
from .contest cimport Contest
from .generation cimport Generation
from .history.history cimport History
from .parsed cimport AS_CATEGORY, BY_VALUE, IGNORED
from .record cimport Record


cdef class AutoCore(Core):
    cdef readonly long long unusable_values, cut_texts, dropped_fields
    cdef dict given_kinds
    cdef Record record
    cdef History history
    cdef object turns
    cdef double turn
    cdef long long records
    cdef Contest contest
    cdef bint is_scored

    @cython.final
    cdef inline double prior_shift(self, Generation leader, Py_ssize_t c) except? -1
    cdef int show_history(self, bint is_shown) except -1
    cdef int admit_unknown(self) except -1
    cdef int start(self) except -1
    @cython.locals(c=Py_ssize_t, weight=double)
    cdef take_turn(self, turn, bint trains)
    cdef int wait_for_turn(self, Py_ssize_t c, double w) except -1
    cdef int derive(self) except -1
    cdef int look_up(self) except -1
    cdef int kind_for(self, name) except -1
    cdef bint admit(self, list names, bint evict) except -1
    cdef int open_field(self, Py_ssize_t f) except -1
    cdef int name_field(self, Py_ssize_t f) except -1

    cdef int read(self, x) except -1
    cdef int read_row(self, Table table, Py_ssize_t i) except -1
    cdef int set_time(self, double seconds, double utc_offset) except -1
    cdef int recall(self, bytes context, bint is_observed) except -1
    cdef bytes context(self)
    cdef int defer(self, double moment) except -1
    cdef int catch_up(self, double moment, bint trains) except -1
    cdef int observe(self) except -1
    cdef int check_numbers(self, Table table) except -1
    cdef int check_columns(self, Table table) except -1
    cdef Py_ssize_t prepare(self) except -1
    cdef int add_evidence(self, Py_ssize_t start, Py_ssize_t stop) except -1
    cdef dict shares(self, Py_ssize_t chosen, Py_ssize_t rival)
    cdef int train(self, Py_ssize_t c, double w) except -1
    cdef int untrain(self, Py_ssize_t c, double w) except -1
    cdef int add_row(self, Py_ssize_t c, double weight) except -1
    cdef int remove_row(self, Py_ssize_t c, double weight, bint last) except -1
