cimport cython

from ...stats.weights cimport remainder
from .evidence cimport Evidence
from .part cimport Part
from .record cimport Record

cdef double VALUE_FLOOR, VALUE_PULL
cdef Py_ssize_t RIVALS


cdef class FieldCounts(Part):
    cdef readonly Py_ssize_t fields, classes
    cdef readonly long long records
    cdef readonly double[:, ::1] counts
    cdef readonly double[::1] totals, of_value
    cdef readonly long long[::1] opened
    cdef Py_ssize_t cursor

    @cython.final
    @cython.locals(pooled=double)
    cdef inline double pooled(self, Py_ssize_t f) except -1
    @cython.locals(f=Py_ssize_t)
    cpdef int smooth(self, Evidence evidence, Py_ssize_t term, double pooled, double unit) except -1
    cdef Py_ssize_t rarest(self) except -1
    cdef int open(self, Py_ssize_t f) except -1

    cpdef look_up(self, Record record)
    cpdef learn(self, Record record, Py_ssize_t c, double weight, double unit)
    cpdef unlearn(self, Record record, Py_ssize_t c, double weight, double unit)

cpdef bint says_something(double count, double total) noexcept
cpdef double smoothed(
    double count, double total, double pooled, double pooled_total, double unit
) noexcept
