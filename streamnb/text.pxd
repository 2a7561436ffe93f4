cimport cython

cdef int UNSEEN, GAP, LETTER, MARK, SIGN, INVISIBLE, UNSPACED
cdef unsigned char[::1] KINDS


@cython.final
cdef class Tokens:
    cdef readonly str text
    cdef readonly Py_ssize_t count
    cdef int[::1] starts, stops
    cdef bint whole_runs

    @cython.locals(
        text=str, start=Py_ssize_t, position=Py_ssize_t, character=Py_UCS4, code=Py_ssize_t,
        run=int, kind=int,
    )
    cpdef int split(self, str raw) except -1
    cdef inline int push_run(self, int kind, Py_ssize_t start, Py_ssize_t stop) except -1
    cdef int push_triples(self, Py_ssize_t start, Py_ssize_t stop) except -1
    cdef Py_ssize_t next_letter(self, Py_ssize_t position, Py_ssize_t stop) except -1
    cdef inline int push(self, Py_ssize_t start, Py_ssize_t stop) except -1
    cpdef str word(self, Py_ssize_t i)

cdef str normalised(str text)
@cython.locals(
    start=Py_ssize_t, marks=Py_ssize_t, position=Py_ssize_t, character=Py_UCS4, code=Py_ssize_t,
    kind=int,
)
cdef str visible(str text)
cdef int kind_of(Py_ssize_t code) except -1
