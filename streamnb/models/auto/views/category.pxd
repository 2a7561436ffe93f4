cimport cython

from ..evidence cimport Evidence
from ..field_counts cimport says_something
from ..record cimport Record
from ..terms cimport GROUPS, OF_CATEGORIES, OF_TRIPLES
from .view cimport View


cdef class CategoryView(View):
    @cython.locals(f=Py_ssize_t, pooled=double)
    cpdef add_evidence(self, Record record, Evidence evidence, double unit)
