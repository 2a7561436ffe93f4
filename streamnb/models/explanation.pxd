cimport cython

from .core cimport Core
from .stepwise cimport Stepwise

@cython.locals(chosen=Py_ssize_t, rival=Py_ssize_t)
cpdef explain(Stepwise steps, label, versus)
cdef Py_ssize_t known(Core core, label) except -1
