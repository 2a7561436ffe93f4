cimport cython

from streamnb.engine.records cimport decode_record, find

cdef object ABSENT, FLOAT, SKIP
cdef tuple NOT_FINITE, OPERATIONS
cdef frozenset CODED, ENVELOPE_FIELDS
cdef int MAX_DEPTH

@cython.locals(fields=dict)
cpdef unwrapped(record, settings, labels=*)
@cython.locals(fields=dict)
cpdef payload_of(record)
@cython.locals(kind=str, fields=dict)
cdef coded_parts(dict schema, int depth)
@cython.locals(fields=dict, row=dict)
cdef spelled_out(value, parts)
cpdef from_column(value)
@cython.locals(columns=dict)
cdef int guess_codes(row) except -1
cdef bint is_change(dict fields) except -1
cdef flattened_row(dict fields, settings, labels)
cdef changed_row(operation, before, after, settings, labels)
cdef row_in(state)
cdef labelling(row, settings, labels)
cdef label_in(after, settings)
cdef value_at(row, name)
