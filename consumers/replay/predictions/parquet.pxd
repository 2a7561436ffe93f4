cimport cython

from streamnb.engine.outcome cimport Outcome

from .columns cimport Columns
from .writers cimport Writer


cdef class Parquet(Writer):
    cdef object file, spool
    cdef Columns columns
    cdef list names, types, values
    cdef double[:, ::1] numbers
    cdef Py_ssize_t size, group_size, groups

    @cython.locals(column=Py_ssize_t, place=Py_ssize_t)
    cpdef write(self, Outcome outcome, batch, Py_ssize_t index)

@cython.locals(
    ends=cython.int[::1], is_valid=cython.uchar[::1], present=list, end=Py_ssize_t, text=str
)
cdef texts(list values)
