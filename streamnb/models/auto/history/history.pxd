cimport cython
from libc.math cimport NAN as nan

from ...classes cimport Classes
from ..record cimport NO_CATEGORY, Record
from .calendar cimport Calendar, hour_of, weekday_of
from .context cimport MISSING, Context
from .entities cimport EVENTS, SERIAL_MASK, Entities, class_of
from .habits cimport (
    add_number, add_time, as_counted, lasting_rate,
    leading_class, pace, rate, recent_pace, recent_surprise,
    surprise,
)
from .roles cimport Roles

cdef enum:
    HOUR, WEEKDAY, IS_LATE, FIRST_ENTITY
cdef enum:
    SERIAL, GAP, BURST, FIRST_NUMBER

cdef double IMPROBABLE_RUN, ONSET_KEEP, PROMPT_EVENTS, SPELL_KEEP, HABIT_EVENTS, FIRST_DATE


@cython.final
cdef class History:
    cdef Classes classes
    cdef Calendar calendar
    cdef Roles roles
    cdef readonly Entities entities
    cdef Context context
    cdef bytes recalled
    cdef double time, local_time
    cdef long long unlabelled, run_class, run_length
    cdef bint is_shown, is_derived, is_observed
    cdef double[:, :, ::1] typical
    cdef unsigned long long[::1] keys
    cdef list rated, label_codes
    cdef dict labels_by_code
    cdef Py_ssize_t first_label, stride, class_count

    cpdef int lay_out(self) except -1
    @cython.locals(had_more=bint)
    cdef bint start(self) except -1
    @cython.locals(slot=Py_ssize_t)
    cdef int derive(self, Record record) except -1
    cdef int locate(self, Record record) except -1
    cdef inline Py_ssize_t slot_of(self, Py_ssize_t e) except -2
    cdef bint is_in_sorted_run(self) except -1
    cdef int forget_context(self) except -1
    cdef inline double now(self) noexcept
    @cython.locals(first=Py_ssize_t, place=Py_ssize_t)
    cdef int describe_entity(self, Record record, Py_ssize_t e, Py_ssize_t slot) except -1
    @cython.locals(part=Py_ssize_t, position=Py_ssize_t)
    cdef int add_context(self, Record record) except -1
    cdef int observe(self, Record record) except -1
    @cython.locals(weight=double)
    cdef int add_distance(self, Py_ssize_t e, Py_ssize_t n, double distance) except -1
    @cython.locals(slot=Py_ssize_t)
    cdef int learn(self, Record record, Py_ssize_t c) except -1
    @cython.locals(slot=Py_ssize_t)
    cdef int unlearn(self, Record record, Py_ssize_t c) except -1
    cpdef merge(self, History other, list classes)
