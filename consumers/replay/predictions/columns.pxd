cimport cython

from streamnb.engine.outcome cimport Outcome
from streamnb.engine.records cimport find


cdef class Columns:
    cdef readonly list heading
    cdef tuple keep
    cdef object batch
    cdef list positions
    cdef Py_ssize_t top

    cpdef list cells(self, Outcome outcome, batch, Py_ssize_t index, bint as_written)
    cdef str position(self, batch, Py_ssize_t index)
    cdef int add_kept(self, list cells, batch, Py_ssize_t index, bint as_written) except -1
    cdef int add_likeliest(self, list cells, Outcome outcome) except -1

cdef class ScoreColumns(Columns):
    cdef list order
    cdef bint has_id, has_reasons

    cpdef list cells(self, Outcome outcome, batch, Py_ssize_t index, bint as_written)

cdef class ReplayColumns(Columns):
    cpdef list cells(self, Outcome outcome, batch, Py_ssize_t index, bint as_written)

cdef str in_json(value)
@cython.locals(number=cython.longlong)
cdef list positions(batch)
