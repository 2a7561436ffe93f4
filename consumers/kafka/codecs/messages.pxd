cimport cython

from streamnb.consumers.kafka.codecs.envelopes cimport payload_of, unwrapped
from streamnb.engine.records cimport decode_record

cdef object SKIP
cdef Py_ssize_t FRAME_BYTES, MAX_RECORD_BYTES

@cython.final
cdef class MessageReader:
    cdef object settings, registry, text_field
    cdef bint is_labels

    cpdef value(self, bytes data)
    cpdef label(self, bytes data)
    cpdef text(self, bytes data)
    @cython.locals(payload=bytes)
    cdef framed(self, bytes data)
    @cython.locals(first=int)
    cpdef key(self, bytes data)

cdef id_in(key)
cdef void check_size(bytes data)
