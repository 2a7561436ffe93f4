cimport cython

from .values cimport scalar

cpdef dict flatten(record, frozenset reserved)
@cython.locals(number=double)
cdef bint is_flat(dict fields) except -1

@cython.final
cdef class Flattener:
    cdef frozenset reserved
    cdef dict flat
    cdef Py_ssize_t fields_left, characters_left

    cdef void add(self, name, value, int depth)
    cdef void descend(self, prefix, items, int depth)
    cdef void put(self, name, value)
