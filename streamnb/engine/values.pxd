cimport cython

from ..models.core cimport row_weight

cpdef scalar(value, field)
@cython.locals(text=str)
cpdef str text_of(value, field, Py_ssize_t limit)
cpdef double weight_of(value, field) except? -1
@cython.locals(seconds=double, is_date=bint)
cpdef seconds_of(value, field)
cdef double number_in(value) except? -1
cdef double seconds_in_date(str text) except? -1
