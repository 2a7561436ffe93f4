cimport cython

cdef Py_ssize_t SLOT_BYTES
cdef double THINNING, ROOMY

@cython.locals(mixed=cython.ulonglong)
cpdef double rank(str id) except? -1
cdef Py_ssize_t slots_of(kept) except -1

@cython.final
cdef class Queue:
    cdef object items, head
    cdef Py_ssize_t slots

    cdef get(self, str id)
    cdef void push(self, kept)
    cdef void remove(self, kept)
    cdef pop_older(self, double moment)
    cdef void restamp(self, id, double moment)
    cdef list to_list(self)

@cython.final
cdef class Table:
    cdef Py_ssize_t capacity
    cdef double share
    cdef Queue waiting, labelled, early

    cdef bint admits(self, str id) except -1
    cdef bint is_overfull(self) noexcept
    cdef Py_ssize_t forget_labelled(self) except -1
    @cython.locals(queue=Queue)
    cdef Py_ssize_t thin(self) except -1
    cdef void restamp(self, id, double moment)
    @cython.locals(queue=Queue)
    cdef void restore(self, double share, queues)
