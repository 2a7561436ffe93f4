cimport cython

cdef Py_ssize_t MAX_VALUES

cdef class Cursor:
    cdef str name
    cdef bytes data
    cdef Py_ssize_t at, values_left

    cdef int begin(self, bytes data) except -1
    cdef int count(self, Py_ssize_t values) except -1
    @cython.locals(bits=cython.ulonglong, byte=cython.ulonglong, place=int)
    cdef unsigned long long varint(self)
    @cython.locals(bits=cython.ulonglong, half=cython.longlong)
    cdef long long integer(self)
    cdef Py_ssize_t index(self, Py_ssize_t choices) except -1
    cdef Py_ssize_t skip(self, long long size) except -1
