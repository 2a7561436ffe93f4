cimport cython

from .core cimport Core, row_weight

cdef record_of(x)
cdef query_of(model, x)
cdef Core core_of(model)
