cimport cython

from .core cimport Core, row_weight

cdef Core core_of(model)
