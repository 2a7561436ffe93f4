cimport cython


@cython.locals(line=bytes)
cpdef list decoded_lines(list lines)

@cython.locals(rows=list, numbers=list, done=Py_ssize_t, start=Py_ssize_t, end=Py_ssize_t)
cdef tuple split_block(list lines, dialect, Py_ssize_t first, bint is_last)
