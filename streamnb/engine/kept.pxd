cimport cython

from .outcome cimport Forecast

@cython.final
cdef class Packer:
    cdef object encode_into
    cdef bytearray buffer
    cdef dict shapes, shared
    cdef Py_ssize_t cached_bytes
    cdef tuple classes
    cdef bytes packed_classes

    @cython.locals(names=list, values=list, shape=tuple)
    cdef tuple pack_features(self, dict features, double weight)
    cdef tuple pack_forecast(self, Forecast forecast)
    @cython.locals(names=tuple, values=list)
    cdef tuple unpack_features(self, kept)
    @cython.locals(scores=list, forecast=Forecast)
    cdef Forecast unpack_forecast(self, kept)
    cdef bytes pack_scalars(self, list values)
    cdef tuple share(self, bytes packed)
    cdef void make_room(self, Py_ssize_t size)
