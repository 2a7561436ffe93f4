cimport cython

cdef int UNSEEN, GAP, LETTER, MARK, SIGN, INVISIBLE
cdef unsigned char[::1] KINDS


@cython.final
cdef class Tokens:
    cdef readonly str text
    cdef readonly Py_ssize_t count
    cdef int[::1] starts, stops

    @cython.locals(text=str, start=Py_ssize_t)
    cpdef int split(self, str raw) except -1
    cdef inline int push(self, Py_ssize_t start, Py_ssize_t stop) except -1
    cpdef str word(self, Py_ssize_t i)

cdef str normalised(str text)
@cython.locals(start=Py_ssize_t, marks=Py_ssize_t)
cdef str visible(str text)
cdef int kind_of(Py_ssize_t code) except -1
