cimport cython
from libc.math cimport NAN as nan, fabs, log, sqrt

from ...classes cimport Classes
from .entities cimport (
    EVENTS, M2, MEAN, MOMENTS, PACE, RECENT, RECENT_GAP, TIME, USUAL_GAP, WEIGHT, Entities, class_of,
)

cdef Py_ssize_t LABELS_HELD
cdef double LABEL_PULL, OUTLIER, RECENT_KEEP, HABIT_PULL, HABIT_EVENTS

@cython.locals(here=Py_ssize_t, m2=double)
cdef double deviation(Entities entities, Py_ssize_t slot, Py_ssize_t n, double typical) except? -1
cdef double surprise(
    Entities entities, Py_ssize_t slot, Py_ssize_t n, double value, double typical
) except? -1
@cython.locals(here=Py_ssize_t)
cdef double recent_surprise(Entities entities, Py_ssize_t slot, Py_ssize_t n) except? -1
@cython.locals(here=Py_ssize_t, reach=double)
cdef double as_counted(
    Entities entities, Py_ssize_t slot, Py_ssize_t n, double value, double typical
) except? -1
@cython.locals(here=Py_ssize_t, distance=double)
cdef double add_number(
    Entities entities, Py_ssize_t slot, Py_ssize_t n, double value, double typical
) except? -1
@cython.locals(here=Py_ssize_t, mean=double, half=double, near=double)
cdef int drop_wild_start(
    Entities entities, Py_ssize_t slot, Py_ssize_t n, double third, double typical
) except -1
cdef double log_gap(Entities entities, Py_ssize_t slot, double time) except? -1
cdef double pace(Entities entities, Py_ssize_t slot, double time) except? -1
cdef double recent_pace(Entities entities, Py_ssize_t slot, double time) except? -1
@cython.locals(gaps=double)
cdef int add_time(Entities entities, Py_ssize_t slot, double time) except -1
@cython.locals(total=double, share=double, age=int, skipped=int)
cdef double rate(Entities entities, Py_ssize_t slot, int c, double keep) except? -1
@cython.locals(total=double)
cdef double lasting_rate(Entities entities, Py_ssize_t slot, int c, Classes classes) except? -1
@cython.locals(leader=int, highest=double)
cdef int leading_class(Entities entities, Py_ssize_t slot, double keep) except -2
