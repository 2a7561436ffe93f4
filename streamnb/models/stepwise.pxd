cimport cython

from .batch.table cimport Table
from .row cimport converted


cdef class Stepwise:
    cdef cython.pymutex lock
    cdef readonly long long examples, clock
    cdef double[::1] probabilities
    cdef bint keeps_history
    cdef double first_turn

    cdef list labels(self)
    cdef long long revision(self) except -1
    cdef int check_label(self, label) except -1
    cdef int read(self, x) except -1
    cdef int check_numbers(self, Table table) except -1
    cdef int read_row(self, Table table, Py_ssize_t i) except -1
    cdef int set_time(self, double seconds, double utc_offset) except -1
    cdef int recall(self, bytes context, bint is_observed) except -1
    cdef Py_ssize_t predict(self) except -2
    cdef bytes context(self)
    cdef int observe(self) except -1
    cdef int defer(self, double moment) except -1
    cdef int catch_up(self, double moment, bint trains) except -1
    cdef void learn(self, y, double w)
    cdef void unlearn(self, y, double w, long long age)

cpdef Stepwise steps_of(model)
cpdef double row_weight(w) except -1
