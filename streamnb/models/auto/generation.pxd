cimport cython
from libc.math cimport log

from ...stats.weights cimport Weights, remainder
from .example cimport Example, short_hash
from .field_counts cimport FieldCounts
from .interleaver cimport Interleaver
from .log_odds cimport LogOdds
from .part cimport Part
from .record cimport Record
from .stack cimport Stack
from .term_counts cimport TermCounts
from .terms cimport GROUPS, OF_CATEGORIES
from .views.view cimport View

cdef double UNSEEN_CLASS, WEIGHT_MEMORY


@cython.final
cdef class Generation:
    cdef Weights class_weights
    cdef FieldCounts field_counts
    cdef TermCounts term_counts
    cdef list views, parts
    cdef int[::1] ends
    cdef Example example, waiting
    cdef Stack stack
    cdef Interleaver interleaver
    cdef double[::1] logged, log_weights
    cdef double mean_weight, excess_loss

    cpdef int reserve(self, Py_ssize_t fields, Py_ssize_t classes) except -1
    cdef int look_up(self, Record record) except -1
    cdef int score(self, Record record, double unit) except -1
    @cython.locals(total=double, weight=double, log_total=double)
    cdef double share_out(self, Example example, double unit) except -1
    @cython.locals(is_test=bint)
    cdef bint train(self, Record record, Py_ssize_t c, double w, double unit) except -1
    cdef int step(self, Example example, Py_ssize_t c) except -1
    cdef int untrain(self, Record record, Py_ssize_t c, double w) except -1
    cdef int learn(self, Record record, Py_ssize_t c, double weight, double unit) except -1
    cdef int unlearn(self, Record record, Py_ssize_t c, double weight, double unit) except -1
    cdef int check_learned(self, Record record, Py_ssize_t c, double weight) except -1
    cdef bint may_hold(self, Record record, Py_ssize_t c, double weight) except -1
    @cython.locals(odds=LogOdds, t=Py_ssize_t)
    cdef dict shares(
        self, Record record, list names, Py_ssize_t chosen, Py_ssize_t rival, double unit
    )
    cdef merge(self, Generation other, list fields, list classes, double factor, double unit)

@cython.locals(total=double)
cdef double entropy(Example example) except? -1
