cimport cython

from streamnb.engine.entry cimport encode_entry
from streamnb.engine.outcome cimport Outcome, encode_prediction

cdef object PREDICTED, REJECTED, SKIPPED, SKIP, passed_on
cdef Py_ssize_t MAX_BYTES, MAX_KEY_BYTES

@cython.final
cdef class Results:
    cdef readonly list keys, predictions, headers, dead_letters, entries
    cdef readonly Py_ssize_t labels, skipped, known, size
    cdef public object interruption

@cython.final
cdef class Scorer:
    cdef readonly object decode_value, decode_key
    cdef readonly bint is_label
    cdef object label_source
    cdef str app
    cdef tuple keep
    cdef bint journals, takes_timestamps
    cdef long long limit
    cdef long long excess

    @cython.locals(
        index=Py_ssize_t, in_a_row=Py_ssize_t, history_end=cython.longlong, full=Py_ssize_t
    )
    cpdef Py_ssize_t score(
        self, engine, bint learn_ahead, partition, list messages, history, Results results
    ) except -1
    @cython.locals(timestamp=cython.longlong, size=Py_ssize_t, outcome=Outcome)
    cdef str score_one(self, judge, engine, message, source, history, Results results)
    cdef event_id(self, bytes key, headers)
    cdef kept(self, record)
