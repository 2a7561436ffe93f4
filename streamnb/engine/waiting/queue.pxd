cimport cython

from .event cimport Event, size_of, slots_of
from .segments cimport Segment, Segments

cdef Py_ssize_t PAGE_SIZE, OBJECT_BYTES, SPARSE

@cython.final
cdef class Queue:
    cdef Segments disk
    cdef object segments, pages, last
    cdef list sparse, upcoming
    cdef set captured
    cdef Event head
    cdef Py_ssize_t count, slots, memory_bytes

    cdef dict own(self, number)
    cdef int push(self, Event event) except -1
    cdef int push_segment(self, Segment segment) except -1
    cdef void remove(self, Event event)
    cdef int remove_from_disk(self, Event event) except -1
    @cython.locals(segment=Segment)
    cdef int compact(self) except -1
    cdef Segment first_segment(self)
    cdef int replace(self, Event old, Event event) except -1
    @cython.locals(page=dict, event=Event, segment=Segment)
    cdef Event oldest(self)
    cdef in_memory(self)
    @cython.locals(segment=Segment)
    cdef capture(self)
