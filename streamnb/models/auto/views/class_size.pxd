cimport cython

from ..evidence cimport Evidence
from ..record cimport Record
from .view cimport View

cdef Py_ssize_t NO_FIELD


cdef class ClassSizeView(View):
    @cython.locals(size=double)
    cpdef add_evidence(self, Record record, Evidence evidence, double unit)
