cimport cython

cdef enum:
    MISSING = -2147483648

cdef double STEPS, LARGEST


@cython.final
cdef class Context:
    cdef list names
    cdef Py_ssize_t size
    cdef int[::1] codes, values
    cdef bytearray buffer

    cdef int clear(self) except -1
    cdef int put(self, Py_ssize_t i, double number) except -1
    cdef double number(self, Py_ssize_t i) except? -1
    @cython.locals(end=Py_ssize_t, byte=int)
    cdef bytes pack(self)
    @cython.locals(i=Py_ssize_t, start=Py_ssize_t)
    cdef int unpack(self, bytes packed) except -1

@cython.locals(top=int, low=int)
cdef int integer_at(bytes packed, Py_ssize_t start) except? -1
