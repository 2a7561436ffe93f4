cimport cython
from libc.stdint cimport uint64_t

from ...stats.counts cimport Counts
from ...stats.hashing cimport key_of, whole_key
from ...stats.vocabulary cimport Vocabulary, spelled
from ...stats.weights cimport remainder
from ..core cimport Core
from ..batch.table cimport Table
from .bag cimport BagReader
from .smoothing cimport Smoothing


cdef class CountingCore(Core):
    cdef readonly Vocabulary vocabulary
    cdef Counts counts, discounts
    cdef BagReader bag
    cdef Smoothing smoothing
    cdef bint keeps_discounts, is_binary
    cdef double threshold
    cdef unsigned long long[::1] new_keys
    cdef int[::1] order

    cdef uint64_t key_for(self, name) except 0
    cdef Py_ssize_t open_name(self, uint64_t key, name) except -1
    @cython.final
    cdef double amount(self, double value) noexcept
    @cython.final
    cdef int add(self, Py_ssize_t slot, Py_ssize_t c, double amount) except -1
    cdef Py_ssize_t group_count(self) noexcept
    cdef int changed(self, Py_ssize_t slot, Py_ssize_t c, double before, double after) except -1
    cdef int check_removal(self, Py_ssize_t c, double weight, bint last) except -1
    cdef double chance_of(self, Py_ssize_t slot, Py_ssize_t c) except -1
    cdef Py_ssize_t open_slot(self, uint64_t key, bytes spelling, Py_ssize_t group) except -1
    @cython.locals(i=Py_ssize_t)
    cdef int admit(self, list entries) except -1
    @cython.locals(rank=Py_ssize_t)
    cdef int order_new_keys(self, Py_ssize_t count) except -1
    cdef Py_ssize_t slot_for(self, uint64_t key, name) except -1
    @cython.locals(column=Py_ssize_t)
    cpdef open_columns(self, Table table)
    cdef int close_if_empty(self, Py_ssize_t slot) except -1
    @cython.locals(column=Py_ssize_t, slot=Py_ssize_t)
    cpdef close_columns(self, Table table, double[::1] zeros)

    cdef Py_ssize_t slot_of(self, Table table, Py_ssize_t column) except -2
    cdef int read(self, x) except -1
    cdef int read_row(self, Table table, Py_ssize_t i) except -1
    cdef int check_columns(self, Table table) except -1
    cdef object term_name(self, Py_ssize_t term)
    cdef int add_row(self, Py_ssize_t c, double weight) except -1
    cdef int remove_row(self, Py_ssize_t c, double weight, bint last) except -1
