from .record cimport Record


cdef class Part:
    cpdef look_up(self, Record record)
    cpdef learn(self, Record record, Py_ssize_t c, double weight, double unit)
    cpdef unlearn(self, Record record, Py_ssize_t c, double weight, double unit)
