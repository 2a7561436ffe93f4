cimport cython
from libc.math cimport NAN as nan, fabs
from libc.stdint cimport uint64_t

from ...stats.hashing cimport is_whole, key_of, mixed
from ..batch.table cimport Table
from ..fields cimport Fields
from ..row cimport Row, as_dict
from .terms cimport GROUPS, OF_CATEGORIES, OF_TRIPLES, Terms

cdef enum:
    BY_VALUE, AS_CATEGORY, AS_TEXT, AS_COUNT, AS_GAUSSIAN, IGNORED
cdef enum:
    UNMARKED, EPOCH, DATE, NO_CATEGORY

cdef Py_ssize_t MAX_NAME_CHARACTERS, MAX_CATEGORY_CHARACTERS, MAX_TEXT_CHARACTERS
cdef object IN_AMOUNTS, LEAST_EXACT, MOST_EXACT


@cython.final
cdef class Record:
    cdef readonly Row present, numbers, counts
    cdef readonly Terms terms
    cdef Fields fields
    cdef unsigned char[::1] kinds, textual, is_derived, marks
    cdef list names, values, unknown
    cdef int[::1] slots
    cdef double[::1] amounts, seconds
    cdef Py_ssize_t given, given_unknown, size, unusable, unread, cut
    cdef bint is_parsed, has_codes

    cdef int reserve(self, Py_ssize_t fields) except -1
    cdef int read(self, x) except -1
    cdef int read_row(self, Table table, Py_ssize_t i) except -1
    @cython.locals(same=bint, position=Py_ssize_t)
    cdef bint collect(self, dict record, bint is_flat) except -1
    cdef inline int start(self, Py_ssize_t given) except -1
    cdef int grow(self, Py_ssize_t size) except -1
    @cython.locals(is_same=bint)
    cdef inline bint put(self, Py_ssize_t position, name, value) except -1
    cdef int drop_bad_names(self) except -1
    cdef int drop_derived(self) except -1
    cdef int add(self, name, value) except -1
    cdef int add_number(self, name, double number) except -1
    cdef double number_at(self, Py_ssize_t position) except? -1
    cdef int find_fields(self) except -1
    cdef dict flattened(self, dict record)
    @cython.locals(is_usable=bint, usable=Py_ssize_t, position=Py_ssize_t)
    cdef int parse(self) except -1
    cdef value_at(self, Py_ssize_t position)
    cpdef value(self, Py_ssize_t i)
    @cython.locals(key=uint64_t, t=Py_ssize_t, is_code=bint)
    cdef uint64_t fingerprint(self) except? 0
    cdef int note_text(self) except -1
    cdef bint take(self, Py_ssize_t f, value) except -1
    cdef bint take_number(self, Py_ssize_t f, double number) except -1
    cdef bint take_long_integer(self, Py_ssize_t f, value) except -1
    cdef bint take_string(self, Py_ssize_t f, str text) except -1
    cdef bint take_list(self, Py_ssize_t f, list items) except -1

cdef bint is_plain(value) noexcept
cdef bint is_name(name) except -1
@cython.locals(digits=int, points=int, character=Py_UCS4)
cdef bint is_decimal(str text) except -1
@cython.locals(unspaced=int, character=Py_UCS4)
cdef bint is_prose(str text) except -1
