cimport cython
from libc.math cimport sqrt

from ...stats.moments cimport M2, MEAN, WEIGHT, Moments
from .evidence cimport Evidence

cdef enum:
    CENTRE, STEEPNESS, HEIGHT
cdef enum:
    POOLED_MEAN, POOLED_VARIANCE, PULL


@cython.final
cdef class NormalView:
    cdef int view
    cdef double keep, pull
    cdef Moments moments, overall
    cdef double[:, ::1] anchors
    cdef double[:, :, ::1] curves
    cdef unsigned char[::1] fresh

    @cython.locals(highest=double, root=double)
    cdef int weigh(self, Py_ssize_t f, double value, Evidence evidence) except -1
    @cython.locals(centre=double, precision=double)
    cdef int refresh(self, Py_ssize_t f, Py_ssize_t c) except -1
    @cython.locals(settled=bint)
    cdef int update(self, Py_ssize_t f, Py_ssize_t c, double value, double weight, double unit) except -1
    cdef int anchor(self, Py_ssize_t f, double unit) except -1
    cdef int remove(self, Py_ssize_t f, Py_ssize_t c, double value, double weight, double unit) except -1
    cdef int pool(self, Py_ssize_t f, double unit) except -1
    cpdef int clear(self, Py_ssize_t f) except -1
    cpdef merge(self, NormalView other, list fields, list classes, double factor, double unit)
