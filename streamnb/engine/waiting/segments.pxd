cimport cython

from .event cimport Event, slots_of
from .index cimport LEVELS, LOW_BITS, LevelIndex, fingerprint_of, level_of
from .runs cimport decode_one, decode_run, encode_run

cdef Py_ssize_t POSITION_BITS, SEGMENT_EVENTS, SEGMENT_BYTES, BLOCK_EVENTS, LEVEL_SHIFT, POINT_SHIFT
cdef list BITS

@cython.locals(position=Py_ssize_t)
cpdef list present_events(stored, present)

@cython.final
cdef class Segment:
    cdef object stored, present
    cdef Py_ssize_t number, count, written, slots

    cdef state(self)
    cdef bint has(self, Event event) except -1
    @cython.locals(event=Event, block=Py_ssize_t, address=cython.longlong)
    cdef list first_events(self)

@cython.final
cdef class Segments:
    cdef object store
    cdef list numbered, free_numbers, levels
    cdef Py_ssize_t count
    cdef bint has_points, is_flushed

    @cython.locals(index=LevelIndex, skipped=Py_ssize_t, address=cython.longlong)
    cdef Event find(self, str id, Py_ssize_t level)
    @cython.locals(segment=Segment, position=Py_ssize_t)
    cdef Event read(self, long long address)
    @cython.locals(index=LevelIndex)
    cdef list ids_on(self, Py_ssize_t level)
    cdef Segment segment_of(self, Event event)
    @cython.locals(segment=Segment, index=LevelIndex)
    cdef Segment remove(self, Event event)
    @cython.locals(segment=Segment)
    cdef Segment new_segment(self)
    @cython.locals(
        event=Event, key=cython.longlong, has_point=cython.longlong, slots=Py_ssize_t, start=Py_ssize_t
    )
    cdef int write(self, Segment segment, list events) except -1
    @cython.locals(
        event=Event, events=list, key=cython.longlong, index=LevelIndex, position=Py_ssize_t
    )
    cdef int rewrite(self, Segment segment, Event changed) except -1
    cdef Segment adopt(self, state)
    @cython.locals(present=bytes, key=cython.longlong, index=LevelIndex, position=Py_ssize_t)
    cdef int fill(self, Segment segment, state, keys) except -1
    cdef int flush(self) except -1
