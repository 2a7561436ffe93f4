cimport cython

from .event cimport Event, new_event, size_of

cdef object encode, decode_rows, split_rows, decode_row

@cython.locals(event=Event, run=list)
cpdef list take_run(events, Py_ssize_t most, Py_ssize_t most_bytes)
@cython.locals(event=Event)
cpdef bytes encode_learnable(list run)
@cython.locals(event=Event, row=tuple)
cpdef bytes encode_run(list run, bint with_notes=*)
@cython.locals(rows=list)
cpdef list decode_run(data)
cdef Event decode_one(data, Py_ssize_t position)
cdef Event event_of(row, list shared)
