cimport cython

from streamnb.consumers.codecs.envelopes cimport unwrapped
from streamnb.consumers.codecs.keys cimport id_in, id_in_struct
from streamnb.engine.records cimport decode_record

cdef object SKIP
cdef Py_ssize_t ID_FRAME_BYTES, GUID_FRAME_BYTES, MAX_RECORD_BYTES

@cython.final
cdef class Frames:
    cdef object registry
    cdef str subject, header
    cdef frozenset schema_headers

    cdef bint may_be_in(self, headers) except -1
    cdef bytes framed(self, bytes data, headers)
    @cython.locals(payload=bytes, start=Py_ssize_t)
    cdef read(self, bytes data)

@cython.final
cdef class MessageReader:
    cdef object settings, labels, text_field
    cdef Frames values, keys

    cpdef value(self, bytes data, headers=*)
    cdef any_form(self, bytes data, headers)
    cpdef text(self, bytes data, headers=*)
    @cython.locals(first=int, is_struct=bint)
    cpdef key(self, bytes data, headers=*)

cdef int check_size(bytes data) except -1
