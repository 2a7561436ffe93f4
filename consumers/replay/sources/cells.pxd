cimport cython

from streamnb.engine.block cimport EMPTY, FLOAT, OTHER, WHOLE, Block

cdef Py_ssize_t EXACT_DIGITS
cdef object has_stray_byte, is_exponent, json_float


@cython.final
cdef class Column:
    cdef readonly str name
    cdef readonly bint is_number
    cdef bint is_scanned
    cdef dict spellings
    cdef public object convert, missing
    cdef public Py_UCS4 mark
    cdef public bint padded
    cdef public Py_ssize_t place

    @cython.locals(text=str)
    cdef object read(self, str cell)


@cython.final
cdef class Scanner:
    cdef double value
    cdef object exact

    @cython.locals(
        begin=Py_ssize_t, digits=Py_ssize_t, index=Py_ssize_t, whole=double, scale=double,
        has_mark=bint, first=Py_UCS4, character=Py_UCS4,
    )
    cdef int scan(
        self, str text, Py_ssize_t start, Py_ssize_t stop, Py_UCS4 mark, bint padded
    ) except -1
    cdef int scan_long(self, str text, Py_UCS4 mark) except -1

@cython.locals(scanner=Scanner, kind=int)
cpdef object plain_number(str text, Py_UCS4 mark, bint padded)


@cython.final
cdef class Layout:
    cdef list columns, names
    cdef str first_name
    cdef object dialect, fit
    cdef Py_UCS4 delimiter
    cdef Scanner scanner
    cdef Py_ssize_t[::1] ends

    @cython.locals(block=Block, items=list)
    cpdef list items(self, list rows)
    @cython.locals(line=str, cell=str, cells=list, start=Py_ssize_t, stop=Py_ssize_t)
    cdef item(self, Block block, Py_ssize_t index, row)
    @cython.locals(last=Py_ssize_t, stop=Py_ssize_t, found=Py_ssize_t, delimiter=Py_UCS4)
    cdef bint find_ends(self, str line) except -1
    cdef bint is_ordinary(self, str cell) except -1
    @cython.locals(kind=int)
    cdef int put(
        self, Block block, Py_ssize_t index, Column column, str text, Py_ssize_t start, Py_ssize_t stop
    ) except -1
