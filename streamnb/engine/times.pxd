cimport cython

cdef int respell_times(dict fields) except -1
cdef bint looks_like_time(str text) except -1
@cython.locals(position=Py_ssize_t)
cdef bint has_zone(str text) except -1
cdef str respelled_time(str text)
