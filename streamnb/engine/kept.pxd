cimport cython

from ..models.stepwise cimport row_weight
from .entry cimport check_forecast
from .outcome cimport Forecast

cdef object decode

# With only strings and numbers in it, the garbage collector never has to visit one.
@cython.final
cdef class Kept:
    cdef str id, label
    cdef double since
    cdef bytes names, values, classes, forecast
    cdef long long learned_at, scored_at, page

@cython.locals(kept=Kept)
cdef Kept new_kept(str id, double since, str label, Kept event)
@cython.locals(number=double)
cdef canonical(value)

@cython.final
cdef class Packer:
    cdef object encode_into
    cdef bytearray buffer
    cdef dict shapes, shared
    cdef Py_ssize_t cached_bytes
    cdef tuple keys, shape, classes
    cdef bytes packed_classes

    @cython.locals(places=list, values=list, position=Py_ssize_t)
    cdef void pack_features(self, Kept kept, dict features, double weight, bytes context)
    @cython.locals(position=Py_ssize_t)
    cdef bint has_last_shape(self, dict features) except -1
    cdef tuple new_shape(self, tuple keys)
    cdef void pack_forecast(self, Kept kept, Forecast forecast)
    @cython.locals(names=tuple, blank=dict, features=dict, values=list, scores=list)
    cdef tuple unpack(self, Kept kept, Forecast forecast)
    cdef bytes pack_list(self, list values)
    cdef tuple share(self, bytes packed)
    cdef void make_room(self, Py_ssize_t size)
