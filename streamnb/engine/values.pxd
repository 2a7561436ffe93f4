cimport cython

from ..flatten cimport scalar
from ..models.stepwise cimport row_weight

cdef double LARGEST_SECONDS
cdef dict NUMERALS

@cython.locals(text=str)
cpdef str identity_of(value, field, Py_ssize_t limit)
cpdef str without_point(str text)
@cython.locals(text=str)
cpdef str text_of(value, field, Py_ssize_t limit)
cdef str spelled(value, field, Py_ssize_t limit)
cpdef double weight_of(value, field) except? -1
@cython.locals(seconds=double)
cpdef seconds_of(value, field)
cdef double number_in(value) except? -1
