cimport cython
from libc.math cimport INFINITY as inf, exp, log

from ...stats.histogram cimport HIGH, LOW, POOLED, Histogram
from ...stats.moments cimport MEAN, WEIGHT
from .evidence cimport HISTOGRAM, LATEST, NORMAL, RECENT, Evidence
from .normal cimport NormalView
from .presence cimport Presence
from .reading cimport AS_COUNT, BY_VALUE, Reading
from .terms cimport is_whole


@cython.final
cdef class Numbers:
    cdef bint drifts
    cdef Histogram histogram
    cdef NormalView normal, recent, latest
    cdef list normals

    @cython.locals(has_own_bin=bint, b=Py_ssize_t)
    cdef int look_up(self, Reading reading) except -1
    cdef int weigh(self, Reading reading, Presence presence, Evidence evidence, double unit) except -1
    @cython.locals(highest=double, mean=double)
    cdef int weigh_count(self, Py_ssize_t f, double value, Evidence evidence, double unit) except -1
    cdef int learn(self, Reading reading, Py_ssize_t c, double weight, double unit) except -1
    cdef int unlearn(self, Reading reading, Py_ssize_t c, double weight, double unit) except -1
    cpdef merge(self, Numbers other, list fields, list classes, double factor, double unit)
