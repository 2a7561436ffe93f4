cimport cython
from libc.math cimport log

cpdef enum:
    LABEL, PREDICTED, COMMONEST, LATEST, SIGN, FACTS
cpdef enum:
    SCORED, CORRECT, MAJORITY, LAST_LABEL, LOSS, TOP_3
cpdef enum:
    CALIBRATION_BINS = 10

cdef double SMALLEST_PROBABILITY

@cython.locals(
    periods="double[:, ::1]", labels="double[:, ::1]", confusion="Py_ssize_t[:, ::1]",
    answered="double[::1]", claims="double[:, ::1]", least=double, confidence="double[::1]",
    is_thresholded="unsigned char[::1]", is_right="unsigned char[::1]", likeliest=Py_ssize_t,
    rivals=Py_ssize_t, row=Py_ssize_t, c=Py_ssize_t,
)
cpdef tuple add_up(totals, Py_ssize_t[:, ::1] facts, double[:, :] scores, Py_ssize_t[::1] period)
@cython.locals(i=Py_ssize_t)
cpdef add_claims(double[:, ::1] claims, double[:] claimed, double[:] came_true, double[:] counts)
@cython.locals(tenth=Py_ssize_t)
cdef int add_claim(double[:, ::1] claims, double claimed, double came_true, double count) except -1
