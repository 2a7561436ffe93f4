cimport cython
from libc.stdint cimport uint64_t

cdef uint64_t MASK
cdef Py_ssize_t CACHED


@cython.final
cdef class Vocabulary:
    cdef readonly Py_ssize_t count, closed
    cdef Py_ssize_t moved
    cdef int bits
    cdef uint64_t salt, touched
    cdef unsigned long long[::1] keys
    cdef long long[::1] name_ends
    cdef readonly unsigned char[::1] letters
    cdef int[::1] table, larger

    cdef inline Py_ssize_t home(self, uint64_t key, int bits) noexcept
    @cython.locals(position=Py_ssize_t)
    cpdef Py_ssize_t find(self, uint64_t key) except -2
    cdef int find_all(
        self, unsigned long long[::1] keys, Py_ssize_t size, int[::1] slots
    ) except -1
    cdef int warm(self, unsigned long long[::1] keys, Py_ssize_t size) except -1
    cpdef Py_ssize_t open(self, uint64_t key, bytes name) except -1
    cdef inline int reserve(self, Py_ssize_t slots, Py_ssize_t letters) except -1
    @cython.locals(new=Py_ssize_t, number=Py_ssize_t)
    cdef Py_ssize_t open_integers(self, uint64_t first_key, int[::1] slots) except -1
    @cython.locals(start=Py_ssize_t, end=Py_ssize_t, position=Py_ssize_t, rest="unsigned int")
    cdef int write_integer(self, Py_ssize_t slot, uint64_t key, unsigned int number) except -1
    cdef int rebuild_table(self, room) except -1
    cpdef int replace(self, Py_ssize_t slot, uint64_t key, bytes name) except -1
    @cython.locals(end=Py_ssize_t, letter="unsigned char")
    cdef int write(self, Py_ssize_t slot, uint64_t key, bytes name) except -1
    @cython.locals(hole=Py_ssize_t, position=Py_ssize_t, mask=Py_ssize_t)
    cdef int displace(self, Py_ssize_t slot, int[::1] table, int bits) except -1
    cpdef int close(self, Py_ssize_t slot) except -1
    @cython.locals(position=Py_ssize_t)
    cdef inline int place(self, Py_ssize_t slot, int[::1] table, int bits) except -1
    cdef int move_some(self) except -1
    cpdef bytes spelling(self, Py_ssize_t slot)

cpdef bytes spelled(name)
