cimport cython

cdef Py_ssize_t most_fields

@cython.locals(flat=dict, others=list, flattener=Flattener)
cpdef dict flatten(record, frozenset reserved, bint keep_odd)
cpdef scalar(value, field)
@cython.locals(number=double)
cdef bint is_plain(value) except -1
cdef list without_gaps(items)
cdef bint is_tokens(items) except -1
cdef bint is_flat(dict fields) except -1
cdef plain_name(name)

@cython.final
cdef class Flattener:
    cdef dict flat
    cdef frozenset reserved
    cdef bint keep_odd
    cdef Py_ssize_t characters_left

    cdef int add(self, name, value, int depth) except -1
    cdef int descend(self, prefix, items, int depth) except -1
    cdef void put(self, name, value)
