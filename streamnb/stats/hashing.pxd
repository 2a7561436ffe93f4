cimport cython
from libc.stdint cimport int64_t, uint64_t

cdef uint64_t MASK, ODD, MIDDLE, TEXT, TUPLE, OTHER
cdef object WIDE, LEAST_EXACT, MOST_EXACT
cdef double EXACT

cpdef uint64_t mixed(uint64_t key, uint64_t part) noexcept
cpdef uint64_t span_key(str text, Py_ssize_t start, Py_ssize_t stop, uint64_t seed) except 0
cpdef uint64_t whole_key(int64_t whole, uint64_t seed) noexcept
cpdef bint is_whole(double number) noexcept
cpdef bint fits_float(whole) except -1
@cython.locals(key=uint64_t)
cpdef uint64_t key_of(value, uint64_t seed) except 0
cdef uint64_t other_key(value, uint64_t seed) except 0
