cimport cython

from ..flatten cimport flatten, is_tokens, scalar, without_gaps
from .block cimport BlockRow, as_features, as_record
from .times cimport has_zone, respell_times
from .values cimport identity_of, seconds_of, weight_of, without_point

cdef object decode_json
cdef Py_ssize_t MAX_RECORD_BYTES, longest_id, longest_label

cpdef decode_record(data)

@cython.final
@cython.freelist(8)
@cython.no_gc
cdef class Record:
    cdef object given_id, time
    cdef str id, label
    cdef double weight, utc_offset
    cdef object features

    cdef dict fields(self)

@cython.final
cdef class Parser:
    cdef object label_field, id_field, time_field, weight_field
    cdef bint id_from_key, has_distinct_roles
    cdef tuple ignored
    cdef dict labels
    cdef frozenset reserved, classes

    @cython.locals(record=Record, fields=dict, is_bare=bint, row=BlockRow)
    cdef Record parse(self, source, time, key, bint is_label)
    cdef dict label_fields(self, source)
    @cython.locals(label=str)
    cdef str label_in(self, value)

cdef taken(dict fields, BlockRow row, name)
cpdef find(source, name)
cpdef dict picked(source, names)
cdef bint is_nothing(value) except -1
cdef child(source, str key)
cpdef unquoted(key)
