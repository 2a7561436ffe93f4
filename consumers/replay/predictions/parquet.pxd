cimport cython

from streamnb.engine.outcome cimport Outcome

from .columns cimport Columns
from .writers cimport Writer


cdef class Parquet(Writer):
    cdef object file, spool
    cdef Columns columns
    cdef list names, types, numbers, values
    cdef Py_ssize_t size, group_size, groups

    @cython.locals(column=Py_ssize_t, numbers=list)
    cpdef write(self, Outcome outcome, batch, Py_ssize_t index)
