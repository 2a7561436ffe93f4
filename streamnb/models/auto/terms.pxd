cimport cython
from libc.stdint cimport uint64_t

from ...stats.hashing cimport key_of, mixed, span_key, whole_key
from ...text cimport Tokens

cdef enum:
    OF_CATEGORIES, OF_WORDS, OF_PAIRS, OF_TRIPLES, GROUPS

cdef uint64_t TWO_CHARACTERS


@cython.final
cdef class Terms:
    cdef Tokens tokens
    cdef Py_ssize_t count, runs
    cdef unsigned long long[::1] seeds, keys
    cdef int[::1] starts, stops, groups, firsts
    cdef unsigned char[::1] has_category
    cdef list sources

    cdef int reserve(self, Py_ssize_t fields) except -1
    cdef int seed(self, Py_ssize_t f, name) except -1
    cdef int clear(self) except -1
    cdef uint64_t open_run(self, Py_ssize_t group, source) except 0
    cdef inline int push(self, uint64_t key, Py_ssize_t start, Py_ssize_t stop) except -1
    cdef int grow(self) except -1
    cdef int add_category(self, Py_ssize_t f, str value) except -1
    cdef int add_whole_text(self, Py_ssize_t f, str text) except -1
    cdef int add_whole_number(self, Py_ssize_t f, double number) except -1
    cdef int add_tags(self, Py_ssize_t f, list tags) except -1
    @cython.locals(text=str, triple=uint64_t, start=Py_ssize_t, stop=Py_ssize_t, words=Py_ssize_t)
    cdef int add_text(self, Py_ssize_t f, str raw) except -1
    @cython.locals(whole=uint64_t, text=str)
    cdef str name(self, Py_ssize_t run, Py_ssize_t t)
