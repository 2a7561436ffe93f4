cimport cython

cdef int LAPLACE, JELINEK_MERCER, DIRICHLET, ABSOLUTE


@cython.final
cdef class Smoothing:
    cdef int method
    cdef double alpha, pseudocount
    cdef bint discounts, uses_background

    cdef double estimate(
        self, double count, double total, double outcomes, double background, double freed
    ) noexcept
    cdef double discount(self, double count) noexcept
