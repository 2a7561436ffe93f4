cimport cython
from libc.math cimport log

from ..evidence cimport Evidence
from ..example cimport Example
from .latest cimport Latest
from .relevance cimport Relevance
from .splitter cimport Splitter
from .trees cimport COUNT, CURVATURE, ERROR, VISIT, Trees

cdef enum:
    SHARES, ERRORS, VISITS, NEAREST, TERMS

cdef double ERROR_PULL, FAR, NEAR, RECENT_FLOOR, RECENT_RECORDS
cdef int DEPTH, FIRST_WEEDING, NO_FIELD, TREE_FIELDS


@cython.final
cdef class Forest:
    cdef int channel
    cdef long long records
    cdef Trees trees
    cdef Relevance relevance
    cdef Splitter splitter
    cdef Latest latest
    cdef double[:, ::1] votes

    @cython.locals(k=int, first=Py_ssize_t, each=double, visits=double, distance=double)
    @cython.locals(nearness=double)
    cdef void add_evidence(self, Example example, Evidence corrections)
    @cython.locals(leaf=Py_ssize_t, each=double, curvature=double, visit=Py_ssize_t)
    cdef int vote(self, Evidence evidence) except -1
    cdef void learn(self, Example example, Py_ssize_t c, double[::1] probabilities)
    cdef int grow(self, Py_ssize_t t) except -1
    cdef int unlearn(self, Example example, Py_ssize_t c) except -1
    cdef adopt(self, Forest other, list fields, list classes)
