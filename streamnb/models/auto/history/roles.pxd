cimport cython
from libc.math cimport NAN as nan, fabs
from libc.stdint cimport uint64_t

from ....stats.hashing cimport EXACT, is_whole, key_of, mixed, whole_key
from ...fields cimport Fields
from ...row cimport Row
from ..parsed cimport is_decimal
from ..record cimport DATE, EPOCH, Record, is_name
from .recognition cimport ValueSample

cdef Py_ssize_t MOST_ENTITIES, MOST_NUMBERS, LONGEST_ID


@cython.final
cdef class Roles:
    cdef dict given_kinds
    cdef Fields watched
    cdef Row finder
    cdef list samples, entities, numbers
    cdef Py_ssize_t room
    cdef int[::1] positions
    cdef unsigned long long[::1] seeds
    cdef unsigned char[::1] is_free, is_entity
    cdef bint has_unwatched

    cdef Py_ssize_t watch(self, name) except -1
    cdef int locate(self, Record record) except -1
    cdef Py_ssize_t position_of_entity(self, Py_ssize_t e) except -2
    @cython.locals(key=uint64_t, text=str, position=Py_ssize_t)
    cdef uint64_t key(self, Record record, Py_ssize_t w) except? 0
    @cython.locals(number=double, position=Py_ssize_t)
    cdef double number(self, Record record, Py_ssize_t w) except? -1
    cdef double amount(self, Record record, Py_ssize_t n) except? -1
    @cython.locals(before=Py_ssize_t)
    cdef bint observe(self, Record record) except -1
    cdef int admit(self, Record record) except -1
    cdef int try_value(self, Record record, Py_ssize_t w, ValueSample sample) except -1
    cdef int make_entity(self, Py_ssize_t w) except -1
    cdef int find_numbers(self, Record record) except -1
    @cython.locals(w=Py_ssize_t)
    cpdef list merge(self, Roles other)

cdef bint is_long_integer(str text) except -1
cdef bint is_sentence(value) except -1
