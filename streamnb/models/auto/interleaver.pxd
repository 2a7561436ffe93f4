cimport cython

from .example cimport Example

cdef enum:
    CREDIT, MOST, RATE, FIRST_SEEN, RUN_START, RUN, OWN, ALL, ROWS

cdef double LEAST_CREDIT, MOST_CREDIT, RATE_KEEP, RATE_RECORDS
cdef double RUN_ALLOWANCE, RUN_CREDIT, RUN_KEEP, SAVED_CREDIT
cdef Py_ssize_t QUEUED_NUMBERS, QUEUED_RECORDS


@cython.final
cdef class Interleaver:
    cdef Py_ssize_t classes, numbers, label
    cdef long long clock, returned
    cdef double[:, ::1] table
    cdef list queues

    cdef int arrive(self, Py_ssize_t c) except -1
    cdef int start_run(self, Py_ssize_t c) except -1
    @cython.locals(keep=double, wanted=double)
    cdef int note_last_run(self, Py_ssize_t c) except -1
    cdef double run_with(self, Py_ssize_t c) except -1
    cdef bint is_mixed(self, Py_ssize_t c) except -1
    cdef bint has_credit(self, Py_ssize_t c) except -1
    @cython.locals(total=double, each=double, credit=double, most=double)
    cdef void spend(self, Py_ssize_t c) noexcept
    @cython.locals(fits=bint)
    cdef bint has_room(self, Py_ssize_t c, Example example) except -1
    cdef int hold(self, Py_ssize_t c, fingerprint, Example example) except -1
    @cython.locals(due=Py_ssize_t, most=double, c=Py_ssize_t)
    cdef Py_ssize_t release(self, Example example) except -2
    cdef bint withdraw(self, Py_ssize_t c, fingerprint) except -1
