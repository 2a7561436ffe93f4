cimport cython
from libc.stdint cimport uint64_t

from ..stats.hashing cimport is_whole, key_of, mixed, whole_key
from ..stats.vocabulary cimport spelled
from .batch.table cimport Table
from .multinomial cimport MultinomialCore
from .row cimport as_dict

cdef int SMALL_CODES


cdef class CategoricalCore(MultinomialCore):
    cdef unsigned long long[::1] seeds
    cdef Py_ssize_t seeded

    cdef int read(self, x) except -1
    @cython.locals(slot=Py_ssize_t, code=Py_ssize_t, number=double, is_small=bint)
    cdef int read_row(self, Table table, Py_ssize_t i) except -1
    @cython.final
    @cython.locals(f=Py_ssize_t)
    cdef Py_ssize_t field_of(self, Table table, Py_ssize_t column) except -2
    @cython.final
    @cython.locals(slot=Py_ssize_t)
    cdef Py_ssize_t take_number(self, Table table, Py_ssize_t column, double number) except -2
    @cython.final
    cdef inline int take(self, Py_ssize_t f, name, value) except -1
    cdef int check_numbers(self, Table table) except -1
    cdef int check_columns(self, Table table) except -1
    cdef Py_ssize_t prepare(self) except -1
    cdef uint64_t key_for(self, name) except 0
    cdef Py_ssize_t open_name(self, uint64_t key, name) except -1
    cdef Py_ssize_t group_count(self) noexcept
    cdef object term_name(self, Py_ssize_t term)
    cdef list new_fields(self)
    cdef int add_row(self, Py_ssize_t c, double weight) except -1

cdef uint64_t seed_of(field) except 0
cdef uint64_t category_key(field, value, uint64_t seed) except 0
