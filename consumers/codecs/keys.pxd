cimport cython

from streamnb.consumers.codecs.envelopes cimport from_column, payload_of
from streamnb.engine.records cimport decode_record

cdef object SKIP
cdef str ROUTED_FROM

cpdef id_in(key)
@cython.locals(name=str)
cdef plain(dict fields)
cpdef id_in_struct(bytes data)
