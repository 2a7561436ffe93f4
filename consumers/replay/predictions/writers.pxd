cimport cython
from libc.math cimport isfinite

from streamnb.engine.outcome cimport Outcome, encode_prediction
from streamnb.engine.records cimport picked

from .columns cimport Columns

cdef object encode_json


cdef class Writer:
    cpdef write(self, Outcome outcome, batch, Py_ssize_t index)

cdef class Lines(Writer):
    cdef object file
    cdef bytes ending
    cdef list lines

cdef class JsonLines(Lines):
    cdef tuple keep

    cpdef write(self, Outcome outcome, batch, Py_ssize_t index)

cdef class Delimited(Lines):
    cdef Columns columns
    cdef bytes delimiter

    cpdef write(self, Outcome outcome, batch, Py_ssize_t index)
    cdef int write_row(self, list cells) except -1
    @cython.locals(numbers=bytes)
    cdef bytes spelled(self, cell)

@cython.locals(character=Py_UCS4)
cdef str as_text(str text)
