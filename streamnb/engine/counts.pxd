cimport cython

@cython.final
cdef class Counts:
    cdef public long long labelled, expired, defaulted, withheld, corrected, uncorrected
    cdef public long long repeated_labels, repeated_events, unmatched_labels
    cdef public long long unsampled, forgotten, refused
