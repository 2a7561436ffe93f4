cimport cython
from libc.stdint cimport uint64_t

from ..stats.hashing cimport key_of, mixed, whole_key
from ..stats.vocabulary cimport spelled
from .matrix cimport Matrix
from .multinomial cimport MultinomialCore
from .row cimport as_dict


cdef class CategoricalCore(MultinomialCore):
    cdef unsigned long long[::1] seeds
    cdef Py_ssize_t seeded

    cdef int read(self, x) except -1
    cdef Py_ssize_t slot_of(self, name) except -2
    cdef int adopt_columns(self) except -1
    @cython.locals(
        slots="long long[::1]", starts="long long[::1]", size=Py_ssize_t, tokens=Matrix
    )
    cpdef as_tokens(self, Matrix matrix)
    cdef Py_ssize_t prepare(self) except -1
    cdef uint64_t key_for(self, name) except 0
    cdef Py_ssize_t open_name(self, uint64_t key, name) except -1
    cdef Py_ssize_t group_count(self) noexcept
    cdef object term_name(self, Py_ssize_t term)
    cdef list new_fields(self)
    cdef int add_row(self, Py_ssize_t c, double weight) except -1

cdef uint64_t seed_of(field) except 0
cdef uint64_t category_key(field, value, uint64_t seed) except 0
