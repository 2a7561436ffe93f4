cimport cython
from libc.math cimport ceil

from .event cimport Event, new_event
from .index cimport LEVELS, STEPS, level_of
from .queue cimport Queue
from .runs cimport take_run
from .segments cimport SEGMENT_BYTES, SEGMENT_EVENTS, Segment, Segments

cdef Py_ssize_t SPILLING
cdef double ROOMY

cdef dict new_level()

@cython.final
cdef class Table:
    cdef Py_ssize_t capacity, budget
    cdef double cut
    cdef list levels, leaving
    cdef Segments disk
    cdef Queue waiting, labelled, early
    cdef bint has_points

    cdef int limit(self, capacity) except -1
    cdef Queue queue_of(self, Event event)
    @cython.locals(level=dict, event=Event)
    cdef Event find(self, str id)
    @cython.locals(stored=Event, plain=Event)
    cdef str spelling_of(self, str id)
    @cython.locals(level=dict)
    cdef int add(self, Event event) except -1
    @cython.locals(level=dict)
    cdef int remove(self, Event event) except -1
    cdef Event pop_older(self, Queue queue, double moment)
    @cython.locals(event=Event)
    cdef int restamp(self, id, double moment) except -1
    cdef Py_ssize_t memory_bytes(self) noexcept
    cdef Py_ssize_t begin_change(self) except -1
    @cython.locals(budget=Py_ssize_t)
    cdef void end_change(self, Py_ssize_t bytes_before)
    @cython.locals(queue=Queue, segment=Segment)
    cdef int spill(self) except -1
    cdef bint admits(self, str id) except -1
    cdef double share(self) except? -1
    cdef bint is_overfull(self) noexcept
    cdef Py_ssize_t forget_labelled(self) except -1
    @cython.locals(event=Event, closed=Py_ssize_t)
    cdef Py_ssize_t thin(self) except -1
    cdef list capture(self)
    @cython.locals(event=Event, queue=Queue)
    cdef int restore(self, double cut, segments, events) except -1
