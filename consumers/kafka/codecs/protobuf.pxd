cimport cython

from streamnb.consumers.kafka.codecs.avro cimport AvroReader, Shape

cdef Py_ssize_t MAX_DEPTH, MAX_VALUES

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
cdef class ProtobufReader:
    cdef object file
    cdef str name
    cdef dict layouts
    cdef list types
    cdef AvroReader indexes
    cdef Py_ssize_t values_left

    cpdef read(self, bytes data)
    cdef Layout layout(self, descriptor)
    @cython.locals(layout=Layout, field=Field, record=dict)
    cdef message(self, message, int depth)
    cdef field(self, Field field, value, int depth)
    cdef item(self, Field field, value, int depth)
    cdef unpacked(self, name, data, int depth)
    cdef void count(self, Py_ssize_t values)
