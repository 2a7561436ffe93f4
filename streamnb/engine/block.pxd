cimport cython

from ..flatten cimport scalar
from ..models.batch.table cimport Table
from ..stats.hashing cimport fits_float
from .times cimport looks_like_time, respelled_time

cdef enum:
    EMPTY, NONE, FLOAT, WHOLE, OTHER


@cython.final
cdef class Block:
    cdef list names, objects
    cdef dict places
    cdef Py_ssize_t count, width
    cdef object array
    cdef double[:, ::1] numbers
    cdef unsigned char[:, ::1] kinds
    cdef Selection selection

    cdef int put_number(
        self, Py_ssize_t index, Py_ssize_t column, double number, int kind
    ) except -1
    cdef int put(self, Py_ssize_t index, Py_ssize_t column, value) except -1
    @cython.locals(index=Py_ssize_t)
    cpdef put_objects(self, Py_ssize_t column, list values)
    cdef value(self, Py_ssize_t index, Py_ssize_t column)
    @cython.locals(row=BlockRow)
    cdef BlockRow row(self, Py_ssize_t index)
    @cython.locals(index=Py_ssize_t)
    cpdef list rows(self)
    cdef Selection without(self, frozenset reserved)


@cython.final
cdef class Selection:
    cdef frozenset reserved
    cdef Py_ssize_t[::1] columns, places
    cdef unsigned char[::1] is_nested
    cdef Py_ssize_t width
    cdef dict blank
    cdef Table table

    @cython.locals(values=list)
    cdef list flat_values(self, Block block, Py_ssize_t column)


@cython.final
@cython.no_gc
cdef class BlockRow:
    cdef Block block
    cdef Py_ssize_t index
    cdef Selection selection

    @cython.locals(block=Block, record=dict)
    cdef dict record(self)
    cdef cell(self, name, default)
    cdef get(self, name)
    @cython.locals(selection=Selection, position=Py_ssize_t)
    cdef bint select_features(self, frozenset reserved) except -1
    @cython.locals(selection=Selection)
    cdef feature(self, Py_ssize_t position)
    @cython.locals(features=dict)
    cdef dict features(self)

cpdef as_record(item)
cpdef as_features(features)
