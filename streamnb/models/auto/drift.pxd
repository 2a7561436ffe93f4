cimport cython

cdef double ALARM, ALARM_MARGIN, HANDICAP, MOST_LEAD, SURPRISE, WINNING_LEAD
cdef double KEPT_SKILL, LOSING_LEAD, SECOND_ALARM, USUAL_RECORDS
cdef long long CONTEST_RECORDS, COUNTED_RUN, SETTLING_RECORDS


@cython.final
cdef class Drift:
    cdef double excess, lead, surplus, usual, last_gain
    cdef long long records, changes
    cdef dict held

    cdef void watch(self, double excess_loss, double weight) noexcept
    cdef bint is_alarmed(self) noexcept
    cdef void withdraw(self, double counted) noexcept
    @cython.locals(most=double)
    cdef double compare(self, double gain, double run, bint is_usual) noexcept
    cdef void add_to_lead(self, double nats) noexcept
    cdef bint challenger_leads(self) noexcept
    cdef bint is_decided(self) noexcept
    cdef int start_contest(self) except -1
    cdef int end_contest(self) except -1
