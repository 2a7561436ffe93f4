cimport cython

from streamnb.consumers.codecs.cursor cimport Cursor

cdef int NOTHING, BOOLEAN, INTEGER, FLOAT, DOUBLE, BYTES, STRING
cdef int FIXED, ENUM, UNION, RECORD, ARRAY, MAP
cdef long long MAX_DEPTH, MAX_VALUES
cdef object unpack_float, unpack_double

@cython.final
cdef class Shape:
    cdef int kind
    cdef long long size
    cdef object convert
    cdef readonly list names, parts

@cython.final
cdef class AvroReader(Cursor):
    cdef Shape shape

    cpdef read(self, bytes data)
    cdef value(self, Shape shape, int depth)
    @cython.locals(byte=cython.uchar, start=Py_ssize_t)
    cdef single(self, Shape shape)
    @cython.locals(fields=dict, items=list, index=Py_ssize_t, count=cython.longlong)
    cdef nested(self, Shape shape, int depth)
    cdef Py_ssize_t block(self) except -1
    cdef str string(self)
