cimport cython

from ..flatten cimport flatten, scalar
from .values cimport seconds_of, text_of, weight_of

cdef object decode_json
cdef Py_ssize_t longest_id, longest_label

cpdef decode_record(data)

@cython.final
cdef class Record:
    cdef object given_id, time
    cdef str id, label
    cdef double weight
    cdef dict features

@cython.final
cdef class Parser:
    cdef object label_field, id_field, time_field, weight_field
    cdef bint id_from_key
    cdef tuple ignored
    cdef frozenset reserved, classes

    @cython.locals(record=Record, fields=dict, is_bare=bint)
    cdef Record parse(self, source, time, key, bint is_label)
    cdef dict label_fields(self, source)
    cdef str check(self, str label)

cpdef find(source, name)
cpdef unquoted(key)
