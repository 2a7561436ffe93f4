cimport cython

from streamnb.consumers.codecs.cursor cimport Cursor

cdef int VARINT, FIXED_64, SIZED, GROUP, END_OF_GROUP
cdef Py_ssize_t HARMLESS_BYTES, MAX_DEPTH, MAX_FIELD_NUMBER

@cython.final
cdef class Field:
    cdef str name
    cdef bint is_map, is_repeated, is_message
    cdef readonly dict symbols

@cython.final
cdef class Layout:
    cdef object parse, convert
    cdef bint is_any
    cdef dict fields, blank

@cython.final
cdef class Census(Cursor):
    @cython.locals(tag=cython.ulonglong, wire_type=int, start=Py_ssize_t, stop=Py_ssize_t)
    cdef void message(self, descriptor, Py_ssize_t end, int depth)

cdef int check_depth(int depth) except -1

@cython.final
cdef class ProtobufReader(Cursor):
    cdef object pool
    cdef dict layouts
    cdef list types

    cpdef read(self, bytes data)
    cdef message_type(self)
    cdef parsed(self, descriptor, bytes data, int depth)
    cdef Layout layout(self, descriptor)
    @cython.locals(layout=Layout, field=Field, record=dict)
    cdef message(self, message, int depth)
    cdef field(self, Field field, value, int depth)
    cdef item(self, Field field, value, int depth)
    cdef unpacked(self, name, data, int depth)
