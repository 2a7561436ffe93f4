from .record cimport Record


cdef class Part:
    cpdef int look_up(self, Record record) except -1
    cpdef int learn(self, Record record, Py_ssize_t c, double weight, double unit) except -1
    cpdef int unlearn(self, Record record, Py_ssize_t c, double weight, double unit) except -1
