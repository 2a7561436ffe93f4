cimport cython

cdef double SLACK
cdef Py_ssize_t WITNESSES, DISSENTERS

@cython.final
cdef class Clock:
    cdef double wait, now, latest
    cdef bint started
    cdef list ahead
    cdef Py_ssize_t behind

    cdef list advance(self, double time, str id)
    cdef list jump(self)
    cdef int move_to(self, double time) except -1
