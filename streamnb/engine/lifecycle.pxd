cimport cython
from libc.math cimport INFINITY as inf

from ..models.stepwise cimport Stepwise
from .clock cimport Clock
from .counts cimport Counts
from .waiting.event cimport Event, Packer, new_event
from .learner cimport Learner
from .metrics cimport Metrics
from .outcome cimport Forecast, Scored
from .records cimport Record
from .waiting.queue cimport Queue
from .waiting.table cimport Table
from .watch cimport LabelWatch

cdef Py_ssize_t EXPIRIES_PER_RECORD


@cython.final
cdef class LifeCycle:
    cdef Learner learner
    cdef str default_label
    cdef Clock clock
    cdef Table table
    cdef Packer packer
    cdef Metrics metrics
    cdef Counts counts
    cdef LabelWatch watch
    cdef bint has_unread_labels
    cdef double trains_from
    cdef long long version, note
    cdef list observed

    @cython.locals(is_news=bint)
    cdef int fold(self, Record record, Forecast forecast, bint is_read) except -1
    @cython.locals(is_news=bint)
    cdef bint take_identified(
        self, Record record, str id, Forecast forecast, bint is_read
    ) except -1
    cdef void take_event(self, Record record, str id, Event early, Forecast forecast, bint is_read)
    cdef bint take_early_label(self, Record record, str id, Event earlier) except -1
    cdef int count_second_label(self, Event first, label) except -1
    cdef int take_label(self, Record record, Event event) except -1
    cdef int learn_event(self, Record record, label, Forecast forecast, bint is_read) except -1
    @cython.locals(weight=double, forecast=Forecast)
    cdef int learn_stored(self, Event event, label) except -1
    cdef int keep_order(self, double since) except -1
    cdef int catch_up(self, double moment) except -1
    cdef double waiting_since(self) except? -1
    cdef int keep(self, Event event) except -1
    @cython.locals(scored=Scored)
    cdef void score(
        self, Forecast forecast, id, str label, replaces, features, double weight, double since,
        long long note
    )
    cdef int advance(self, Record record) except -1
    cdef void expire(self)
    cdef bint holds_defaults(self) noexcept
    cdef Py_ssize_t drop_older(self, Queue queue, double moment) except -1
    cdef void learn_default(self, Event event)
