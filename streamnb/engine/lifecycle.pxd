cimport cython

from .clock cimport Clock
from .kept cimport Packer
from .learner cimport Learner
from .metrics cimport Metrics
from .outcome cimport Forecast, Scored
from .records cimport Record
from .table cimport Queue, Table

cdef Py_ssize_t EXPIRIES_PER_RECORD


@cython.final
cdef class LifeCycle:
    cdef Learner learner
    cdef str default_label
    cdef Clock clock
    cdef Table table
    cdef Packer packer
    cdef Metrics metrics
    cdef dict counts
    cdef long long version
    cdef list observed

    @cython.locals(is_news=bint)
    cdef str fold(self, Record record, Forecast forecast, bint is_read)
    @cython.locals(is_news=bint)
    cdef bint take_identified(self, Record record, str id, Forecast forecast, bint is_read) except -1
    cdef void take_event(self, Record record, str id, Forecast forecast, bint is_read)
    cdef bint take_early_label(self, Record record, str id) except -1
    cdef void take_label(self, Record record, event)
    cdef void learn_event(self, Record record, label, Forecast forecast, bint is_read)
    @cython.locals(weight=double)
    cdef void learn_kept(self, event, label)
    cdef void keep_labelled(self, id, label, names, values, classes, scores)
    @cython.locals(scored=Scored)
    cdef void score(self, Forecast forecast, id, str label, replaces, features, double weight)
    cdef void advance(self, Record record)
    cdef void expire(self)
    cdef Py_ssize_t drop_older(self, Queue queue, double moment) except -1
    cdef void learn_default(self, event)
