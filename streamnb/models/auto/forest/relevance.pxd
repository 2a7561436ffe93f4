cimport cython
from libc.math cimport fabs, sqrt

from ....stats.hashing cimport mixed
from ..example cimport Example

cdef enum:
    SEEN, ADVANTAGE, ADVANTAGE_SQUARES, GAIN, GAIN_SQUARES
    SPREAD, SPREADS, CHANCE, IMPORTANCE, DISCOUNT, COLUMNS

cdef double EXPLORED, FULL_PROOF, LEAST_ADVANTAGE, PROOF, RELEVANCE_KEEP, SAMPLED
cdef double DOUBT_RECORDS, SPLIT_GAIN, SPLIT_PROOF
cdef long long EARLY_RECORDS, REVIEWED, TREE_FIELDS


@cython.final
cdef class Relevance:
    cdef Py_ssize_t fields
    cdef long long draws, judged
    cdef double[:, ::1] table
    cdef double[::1] cumulative, advantages, contrast, slopes
    cdef bint has_cumulative

    cdef bint is_due(self, long long records) noexcept
    cdef int judge(self, Example example, Py_ssize_t truth) except -1
    cdef void note_split(self, Py_ssize_t f, double chi_square) noexcept
    cdef inline void add(self, Py_ssize_t f, Py_ssize_t column, double score) noexcept
    cdef double proof(self, Py_ssize_t f) except -1
    @cython.locals(
        proven=double, seen=double, rate=double, doubt=double, chance=double, advantage=double
    )
    cdef int review(self) except -1
    @cython.locals(copies=Py_ssize_t)
    cdef Py_ssize_t copies(self, Py_ssize_t f) noexcept
    cdef void offer(self) noexcept
    @cython.locals(total=double, first=Py_ssize_t, size=Py_ssize_t, half=Py_ssize_t)
    cdef Py_ssize_t draw_field(self, Example example) noexcept
    cdef double uniform(self) noexcept
    cdef adopt(self, Relevance other, fields)
