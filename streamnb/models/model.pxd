cimport cython

from .core cimport Core
from .stepwise cimport row_weight

cdef record_of(x)
cdef query_of(model, x)
cdef Core core_of(model)
