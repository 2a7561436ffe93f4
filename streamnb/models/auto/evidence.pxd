cimport cython
from libc.math cimport INFINITY as inf, sqrt

cdef enum:
    PRESENCE, NORMAL, HISTOGRAM, CATEGORY, WORDS, PAIRS, TRIPLES
    WORDS_ROOT, PAIRS_ROOT, TRIPLES_ROOT, RECENT, LATEST, VIEWS
cdef enum:
    WEIGHT, SQUARES, AVERAGE

cdef double[::1] FIRST_WEIGHTS, LEAST_WEIGHTS, STEPS


@cython.final
cdef class Evidence:
    cdef Py_ssize_t count, rows, classes
    cdef double[:, ::1] table
    cdef double[:, :, ::1] cells
    cdef double[::1] scales, errors, sums, counts, totals
    cdef double trust
    cdef int[::1] owners, views

    cdef int reserve(self, Py_ssize_t fields, Py_ssize_t classes) except -1
    cdef int reset(self, Py_ssize_t f) except -1
    cdef Py_ssize_t open(self, Py_ssize_t f, int view, double scale) except -1
    cdef int grow(self) except -1
    cdef int soften(self, Py_ssize_t term, double highest) except -1
    @cython.locals(highest=double, root=double)
    cdef int add_counted(
        self, Py_ssize_t f, int view, double pooled, double pooled_total, double unit
    ) except -1
    cdef inline double weight_of(self, Py_ssize_t term) except? -1
    cdef int damp(self) except -1
    @cython.locals(best=double, second=double, lead=double)
    cdef int add_up(self, double records) except -1
    @cython.locals(slope=double, row=Py_ssize_t, view=Py_ssize_t, squares=double, weight=double)
    cdef int train(self, double[::1] probabilities, Py_ssize_t truth, double w, double pace) except -1
    cpdef dict trained_weights(self, Py_ssize_t f)
    cdef int merge(self, Evidence other, Py_ssize_t theirs, Py_ssize_t f, double share) except -1
