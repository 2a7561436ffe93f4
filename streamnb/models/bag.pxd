cimport cython

from ..stats.hashing cimport key_of, span_key
from ..stats.vocabulary cimport Vocabulary
from ..text cimport Tokens
from .row cimport Row, as_dict


@cython.final
cdef class BagReader:
    cdef Tokens tokens
    cdef unsigned long long[::1] keys
    cdef double[::1] values
    cdef list names

    cdef int read(self, x, Vocabulary vocabulary, Row row) except -1
    cdef int read_value(self, name, value, Vocabulary vocabulary, Row row) except -1
    cdef int read_text(self, name, str text, Vocabulary vocabulary, Row row) except -1
    cdef inline int note(self, name, double value) except -1
