cimport cython

from .core cimport Core
from .stepwise cimport row_weight

cdef record_of(x)
cpdef query_of(model, x)
cdef Core core_of(model)
