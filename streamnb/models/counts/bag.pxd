cimport cython

from ...stats.counts cimport Counts
from ...stats.hashing cimport key_of, span_key
from ...stats.vocabulary cimport Vocabulary
from ...text cimport Tokens
from ..batch.table cimport Table
from ..row cimport Row, as_dict


@cython.final
cdef class BagReader:
    cdef Tokens tokens
    cdef list names, values
    cdef Py_ssize_t size, last_size, count
    cdef bint same
    cdef unsigned long long[::1] keys
    cdef double[::1] amounts
    cdef int[::1] places

    cdef int read(self, x, Vocabulary vocabulary, Counts counts, Row row) except -1
    cdef int read_row(
        self, Table table, Py_ssize_t i, Vocabulary vocabulary, Counts counts, Row row
    ) except -1
    cdef inline int start(self, Row row) except -1
    cdef int finish(self, Vocabulary vocabulary, Counts counts, Row row) except -1
    cdef inline int note(self, name, value) except -1
    cdef int parse(self, Vocabulary vocabulary, Row row) except -1
    cdef inline int queue(self, Py_ssize_t place, double amount) except -1
    cdef int read_text(self, name, str text, Vocabulary vocabulary, Row row) except -1

cdef int read_tokens(tokens, Vocabulary vocabulary, Row row) except -1
