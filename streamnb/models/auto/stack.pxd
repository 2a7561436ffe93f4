cimport cython
from libc.math cimport INFINITY as inf, exp, log, sqrt

from .evidence cimport Evidence
from .example cimport Example
from .forest.forest cimport Forest
from .hashed_weights cimport HashedWeights
from .mixer cimport Mixer

cdef enum:
    NAIVE, CLASS_SIZE, TOKENS, PAIRS, FOREST

cdef double JOINT_SHARE, LEAST_PROBABILITY, TRUST_COST, TRUST_RECORDS
cdef int NO_FIELD


@cython.final
cdef class Stack:
    cdef Mixer views_mixer, mixer
    cdef Evidence corrections
    cdef HashedWeights token_weights, pair_weights
    cdef Forest forest
    cdef double[::1] sums, probabilities, errors, naive_errors
    cdef double records, trust
    cdef Py_ssize_t token_term, pair_term, tree_term
    cdef bint has_probabilities

    cdef int score(self, Example example, double records) except -1
    @cython.locals(best=double, second=double, lead=double, trust=double)
    cdef double naive_sum(self, Evidence evidence, bint averaged) except -1
    cdef int find_probabilities(self) except -1
    cdef double loss(self, Py_ssize_t c) except -1
    cdef int train(self, Example example, Py_ssize_t c, bint is_fair) except -1
    cdef int open_class(self, Example example, Py_ssize_t fields) except -1
    cdef int untrain(self, Example example, Py_ssize_t c, bint was_fair) except -1
    @cython.locals(doubt=double)
    cdef void step(self, Example example, Py_ssize_t truth, double weight)
    cdef int step_pairs(self, Example example, Py_ssize_t truth, double weight) except -1
    cdef double scale(self) except? -1
    cdef double prior_share(self, Py_ssize_t chosen, Py_ssize_t rival) except? -1
    cdef double token_share(self, int token, Py_ssize_t chosen, Py_ssize_t rival) except? -1
    cdef double pair_share(self, int pair, Py_ssize_t chosen, Py_ssize_t rival) except? -1
    @cython.locals(gap=double, term=Py_ssize_t)
    cdef double tree_gap(self, Example example, Py_ssize_t chosen, Py_ssize_t rival) except? -1
    @cython.locals(whole=double, gap=object, f=object)
    cdef dict tree_shares(self, Example example, Py_ssize_t chosen, Py_ssize_t rival)
    cdef merge(self, Stack other, list fields, list classes, double share)

@cython.locals(doubt=double)
cdef double doubt_of(double[::1] probabilities, Py_ssize_t classes) except -1
@cython.locals(best=double, total=double, gap=double)
cdef void softmax(double[::1] scores, double[::1] probabilities, Py_ssize_t classes) noexcept
