cimport cython

from streamnb.consumers.kafka.codecs.envelopes cimport payload_of, unwrapped
from streamnb.engine.records cimport decode_record

cdef object SKIP
cdef Py_ssize_t FRAME_BYTES, MAX_RECORD_BYTES

@cython.final
cdef class MessageReader:
    cdef object settings, registry, labels, text_field

    cpdef value(self, bytes data, headers=*)
    cpdef label(self, bytes data, headers=*)
    cpdef text(self, bytes data, headers=*)
    @cython.locals(payload=bytes)
    cdef framed(self, bytes data)
    @cython.locals(first=int)
    cpdef key(self, bytes data, headers=*)

cdef id_in(key)
cdef void check_size(bytes data)
