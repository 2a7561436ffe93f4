cimport cython

cdef Py_ssize_t EXACT_DIGITS
cdef object has_stray_byte, is_exponent


@cython.final
cdef class Column:
    cdef readonly str name
    cdef readonly bint is_number
    cdef dict spellings
    cdef public object convert, missing
    cdef public Py_UCS4 mark
    cdef public bint padded

    @cython.locals(text=str)
    cpdef object read(self, str cell)

@cython.locals(
    start=Py_ssize_t, digits=Py_ssize_t, index=Py_ssize_t, whole=double, scale=double,
    has_mark=bint, first=Py_UCS4, character=Py_UCS4, integer=cython.longlong,
)
cpdef object plain_number(str text, Py_UCS4 mark, bint padded)


@cython.final
cdef class Layout:
    cdef list columns
    cdef str first_name
    cdef object fit
    cdef dict blank

    @cython.locals(cell=str)
    cdef bint is_ordinary(self, row) except -1
    @cython.locals(column=Column, record=dict)
    cdef dict record(self, list cells)
