cimport cython
from libc.math cimport NAN as nan

from ...stats.hashing cimport fits_float, key_of
from ..batch.table cimport Table
from ..fields cimport Fields
from ..row cimport Row, as_dict
from .parsed cimport Parsed

cdef enum:
    UNMARKED, EPOCH, DATE, NO_CATEGORY

cdef Py_ssize_t MAX_NAME_CHARACTERS
cdef object IN_AMOUNTS


@cython.final
cdef class Record(Parsed):
    cdef readonly Row present
    cdef Fields fields
    cdef unsigned char[::1] marks
    cdef list names, values, unknown
    cdef int[::1] slots
    cdef double[::1] amounts, seconds
    cdef Py_ssize_t given, given_unknown, size, unread
    cdef bint is_parsed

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

cdef bint is_plain(value) noexcept
cdef bint is_name(name) except -1
