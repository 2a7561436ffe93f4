cimport cython

cpdef double remainder(double held, double taken) noexcept


@cython.final
cdef class Weights:
    cdef readonly Py_ssize_t size
    cdef double[::1] values

    cpdef double get(self, Py_ssize_t index) except? -1
    cpdef double total(self) except? -1
    cpdef int update(self, Py_ssize_t index, double weight) except -1
    cpdef int remove(self, Py_ssize_t index, double weight) except -1
