cimport cython
from libc.math cimport sqrt

from ....stats.moments cimport Moments, run_end
from ..evidence cimport Evidence
from ..record cimport Record
from .view cimport View

cdef enum:
    MEAN, VARIANCE, PULL

cdef double ANCHOR_SLACK, CURVE_PULL, TAIL_STEEPNESS


cdef class NormalView(View):
    cdef readonly Moments moments, overall
    cdef double[:, ::1] anchors, centres, steepness, heights
    cdef unsigned char[::1] fresh

    @cython.final
    @cython.locals(f=Py_ssize_t, term=Py_ssize_t)
    cdef void fill_terms(
        self, Record record, Evidence evidence, Py_ssize_t start, Py_ssize_t stop
    ) noexcept
    @cython.final
    @cython.locals(spread=double, precision=double)
    cdef void draw_curves(self, Py_ssize_t c, Py_ssize_t start, Py_ssize_t stop) noexcept
    @cython.final
    @cython.locals(is_near=bint)
    cdef inline bint is_anchored(self, Py_ssize_t f, double unit) except -1
    @cython.final
    cdef int anchor(self, Py_ssize_t f, double unit) except -1
    @cython.final
    cdef int pool(self, Py_ssize_t f, double unit) except -1

    @cython.locals(start=Py_ssize_t)
    cpdef add_evidence(self, Record record, Evidence evidence, double unit)
    @cython.locals(start=Py_ssize_t)
    cpdef learn(self, Record record, Py_ssize_t c, double weight, double unit)
    @cython.locals(i=Py_ssize_t)
    cpdef unlearn(self, Record record, Py_ssize_t c, double weight, double unit)
