cimport cython
from libc.math cimport fabs

from ...stats.hashing cimport key_of
from ..fields cimport Fields
from ..row cimport Row, as_dict
from .terms cimport Terms, is_whole

cdef enum:
    BY_VALUE, AS_CATEGORY, AS_TEXT, AS_COUNT, AS_GAUSSIAN, IGNORED

cdef Py_ssize_t MAX_NAME_CHARACTERS, MAX_CATEGORY_CHARACTERS, MAX_TEXT_CHARACTERS


@cython.final
cdef class Reading:
    cdef Fields fields
    cdef Row present, numbers
    cdef Terms terms
    cdef unsigned char[::1] kinds, textual
    cdef dict record
    cdef list values, unknown
    cdef int[::1] slots
    cdef Py_ssize_t size, unusable, unread, cut
    cdef bint sorted

    cdef int reserve(self, Py_ssize_t fields) except -1
    cdef int read(self, x) except -1
    @cython.locals(same=bint, position=Py_ssize_t)
    cdef bint collect(self, bint is_flat) except -1
    cdef dict flattened(self, dict record)
    @cython.locals(kept=Py_ssize_t, position=Py_ssize_t)
    cdef int sort(self) except -1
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
