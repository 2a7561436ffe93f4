cimport cython

from .core cimport Core

@cython.locals(chosen=Py_ssize_t, rival=Py_ssize_t)
cpdef explain(Core core, x, label, versus)
cdef Py_ssize_t known(Core core, label) except -1
