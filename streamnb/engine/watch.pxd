cimport cython
from libc.math cimport exp

cdef double SHORTFALL, CREDIT, PATIENCE, PRIOR_EVENTS, DELAY_MEMORY

@cython.final
cdef class LabelWatch:
    cdef public double joins, events, labels, delay, delays, lull
    cdef public double joined_at, quiet_events, quiet_labels, short_by_events, short_by_labels
    cdef public double sound_at, due_by_events, due_by_labels, arrived, broken_at
    cdef public bint is_open
    cdef public str cause
    cdef public list lost

    cdef double joins_per_event(self) noexcept
    cdef void see_event(self) noexcept
    cdef void see_label(self) noexcept
    cdef void see_own_label(self, double now) noexcept
    cdef int see_join(self, double now, double delay, double wait) except -1
    cdef void learn_the_usual(self, double now, double wait) noexcept
    cdef void mark_sound(self, double now) noexcept
    cdef int judge(self, double now, double wait) except -1
    cdef str cause_at(self, double now, double wait)
    cdef bint has_lost(self, double since) except -1
