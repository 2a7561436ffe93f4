cimport cython

from ..models.stepwise cimport row_weight
from ..flatten cimport is_flat

cdef object encode, decode

cpdef bytes encode_entry(entry)
cpdef decode_entry(data)
@cython.locals(score=double)
cdef int check_forecast(str prediction, tuple classes, list scores) except -1
