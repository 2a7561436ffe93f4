cimport cython


@cython.final
cdef class Tally:
    cdef readonly Py_ssize_t size
    cdef readonly double tokens
    cdef double[::1] counts, repeats

    @cython.locals(low=Py_ssize_t, high=Py_ssize_t, middle=Py_ssize_t)
    cdef Py_ssize_t position(self, double count) except -1
    @cython.locals(position=Py_ssize_t, is_alone=bint, keeps_rank=bint)
    cpdef int move(self, double before, double after) except -1
    cdef int leave(self, Py_ssize_t position) except -1
    cdef int join(self, Py_ssize_t position, double count) except -1
    cpdef double at_least(self, double count) except -1
