cimport cython

from ...models.stepwise cimport row_weight
from ..entry cimport check_forecast
from ..outcome cimport Forecast

cdef object decode
cdef Py_ssize_t SLOT_BYTES

# With only strings and numbers in it, the garbage collector never has to visit one.
@cython.final
cdef class Event:
    cdef str id, label
    cdef double since
    cdef bytes names, values, classes, forecast
    cdef long long learned_at, scored_at, note, place

@cython.locals(event=Event)
cdef Event new_event(str id, double since, str label, Event source)
cdef Py_ssize_t size_of(Event event) except -1
cdef Py_ssize_t slots_of(Event event) except -1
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
    cdef int pack_features(self, Event event, dict features, double weight, bytes context) except -1
    @cython.locals(position=Py_ssize_t)
    cdef bint has_last_shape(self, dict features) except -1
    cdef tuple new_shape(self, tuple keys)
    cdef int pack_forecast(self, Event event, Forecast forecast) except -1
    @cython.locals(names=tuple, blank=dict, features=dict, values=list, scores=list)
    cdef tuple unpack(self, Event event, Forecast forecast)
    cdef bytes pack_list(self, list values)
    cdef tuple share(self, bytes packed)
    cdef int make_room(self, Py_ssize_t size) except -1
