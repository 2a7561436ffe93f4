cimport cython

cdef object PREDICTED, REJECTED, SKIPPED, SKIP, encode_entry, encode_prediction
cdef Py_ssize_t FULL_BYTES, MAX_BYTES, MAX_KEY_BYTES

@cython.final
cdef class Results:
    cdef readonly list keys, predictions, dead_letters, entries
    cdef readonly Py_ssize_t labels, skipped, size
    cdef public object interruption

@cython.final
cdef class Scorer:
    cdef readonly object decode_value, decode_key
    cdef object label_source
    cdef bint is_label, journals
    cdef long long limit
    cdef long long excess

    @cython.locals(index=Py_ssize_t)
    cpdef Py_ssize_t score(
        self, engine, bint learn_ahead, partition, list messages, Results results
    ) except -1
    @cython.locals(timestamp=cython.longlong, size=Py_ssize_t)
    cdef str score_one(self, judge, engine, message, source, Results results)
    cdef void reject(self, partition, message, str reason, Results results)
