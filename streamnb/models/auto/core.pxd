cimport cython
from libc.math cimport exp, log

from ...stats.weights cimport remainder
from ..core cimport Core
from .counted cimport Counted
from .evidence cimport LATEST, PRESENCE, Evidence
from .numbers cimport Numbers
from .presence cimport Presence
from .reading cimport BY_VALUE, IGNORED, Reading
from .pacer cimport Pacer
from .terms cimport GROUPS, OF_CATEGORIES, OF_PAIRS, OF_TRIPLES, Terms


cdef class AutoCore(Core):
    cdef readonly dict given_kinds
    cdef Reading reading
    cdef readonly Evidence evidence
    cdef readonly Presence presence
    cdef readonly Numbers numbers
    cdef readonly Counted counted
    cdef Pacer pacer
    cdef bint weighed
    cdef readonly long long seen, unusable_values, cut_texts, dropped_fields

    @cython.locals(size=double)
    cdef int weigh_labels(self) except -1
    @cython.locals(total=double)
    cdef int undo_priors(self) except -1
    cdef int look_up(self) except -1
    cpdef int kind_for(self, name) except -1
    cdef bint admit(self, list names, bint evict) except -1
    cdef int open_field(self, Py_ssize_t f) except -1
    cdef int name_field(self, Py_ssize_t f) except -1
    @cython.locals(t=Py_ssize_t, terms=Terms, reading=Reading)
    cdef int check_removal(self, Py_ssize_t c, double weight) except -1

    cdef int read(self, x) except -1
    cdef Py_ssize_t prepare(self) except -1
    cdef int add_evidence(self, Py_ssize_t start, Py_ssize_t stop) except -1
    cdef dict shares(self, Py_ssize_t chosen, Py_ssize_t rival)
    cdef int rehearse(self, Py_ssize_t c, double w) except -1
    cdef int unrehearse(self, Py_ssize_t c, double w) except -1
    cdef int train(self, Py_ssize_t c, double w, double pace) except -1
    cdef int add_row(self, Py_ssize_t c, double weight) except -1
    cdef int remove_row(self, Py_ssize_t c, double weight, bint last) except -1
