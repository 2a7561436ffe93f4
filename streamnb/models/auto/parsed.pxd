cimport cython
from libc.math cimport fabs
from libc.stdint cimport uint64_t

from ...stats.hashing cimport fits_float, is_whole, mixed
from ..row cimport Row
from .terms cimport GROUPS, OF_CATEGORIES, OF_TRIPLES, Terms

cdef enum:
    BY_VALUE, AS_CATEGORY, AS_TEXT, AS_COUNT, AS_GAUSSIAN, IGNORED

cdef Py_ssize_t MAX_CATEGORY_CHARACTERS, MAX_TEXT_CHARACTERS


cdef class Parsed:
    cdef readonly Row numbers, counts
    cdef readonly Terms terms
    cdef unsigned char[::1] kinds, textual, is_derived
    cdef Py_ssize_t unusable, cut
    cdef bint has_codes

    cdef int reserve(self, Py_ssize_t fields) except -1
    @cython.final
    cdef int clear(self) except -1
    @cython.locals(key=uint64_t, t=Py_ssize_t, is_code=bint)
    cdef uint64_t fingerprint(self) except? 0
    cdef int note_text(self) except -1
    @cython.final
    cdef bint take(self, Py_ssize_t f, value) except -1
    @cython.final
    cdef bint take_number(self, Py_ssize_t f, double number) except -1
    @cython.final
    cdef bint take_long_integer(self, Py_ssize_t f, value) except -1
    @cython.final
    cdef bint take_string(self, Py_ssize_t f, str text) except -1
    @cython.final
    cdef bint take_list(self, Py_ssize_t f, list items) except -1

@cython.locals(digits=int, points=int, character=Py_UCS4)
cdef bint is_decimal(str text) except -1
@cython.locals(unspaced=int, character=Py_UCS4)
cdef bint is_prose(str text) except -1
