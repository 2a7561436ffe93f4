cimport cython

from .drift cimport Drift
from .generation cimport Generation
from .record cimport Record


@cython.final
cdef class Contest:
    cdef dict settings
    cdef Generation current, challenger
    cdef Drift drift
    cdef list trained
    cdef Py_ssize_t fields, classes

    cdef Generation leader(self)
    cdef long long fresh_starts(self) noexcept
    cdef int look_up(self, Record record) except -1
    cdef int score(self, Record record, double unit) except -1
    cdef int train(self, Record record, Py_ssize_t c, double w, double unit) except -1
    cdef int count_record(self) except -1
    cdef int learn(self, Record record, Py_ssize_t c, double weight, double unit) except -1
    cdef int end(self) except -1
    cdef bint holds_all(self) except -1
    cdef int unlearn(self, Record record, Py_ssize_t c, double weight, double unit) except -1
    cdef int untrain(self, Record record, Py_ssize_t c, double w) except -1
    cdef merge(self, Contest other, list fields, list classes, double factor, double unit)
