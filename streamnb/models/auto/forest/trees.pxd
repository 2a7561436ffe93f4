cimport cython
from libc.math cimport INFINITY as inf

cdef enum:
    LOW, HIGH, FIELD, CHILD
cdef enum:
    COUNT, ERROR, CURVATURE, VISIT

cdef double COUNT_KEEP, FAINT, INHERITED_RECORDS, PARENT_RECORDS, QUICK_KEEP, SLOW_KEEP


@cython.final
cdef class Trees:
    cdef Py_ssize_t count, classes, limit, room, oldest
    cdef double[:, :, ::1] nodes
    cdef float[:, :, :, ::1] cells
    cdef int[::1] leaves, splits, reached, walking, depths, unanswered

    @cython.locals(left=Py_ssize_t, going=Py_ssize_t, t=Py_ssize_t, n=Py_ssize_t, yes=int)
    cdef void walk(self, double[::1] inputs) noexcept
    cdef double answered(self, Py_ssize_t t) noexcept
    @cython.locals(total=double)
    cdef double total(self, Py_ssize_t leaf, Py_ssize_t t) noexcept
    @cython.locals(leaf=Py_ssize_t, keep=double, label=double, p=double)
    @cython.locals(count=double, error=double, curvature=double)
    cdef void count_record(
        self,
        Py_ssize_t truth,
        double weight,
        double[::1] probabilities,
        Py_ssize_t classes,
        Py_ssize_t visit,
    ) noexcept
    @cython.locals(held=double, keep=double)
    cdef int uncount_record(self, Py_ssize_t truth, double weight) except -1
    cdef bint is_growing(self, Py_ssize_t t) except -1
    @cython.locals(leaf=Py_ssize_t, new=Py_ssize_t, n=Py_ssize_t, column=Py_ssize_t)
    cdef int split(
        self, Py_ssize_t t, double[::1] question, Py_ssize_t pivot, double[::1] yes
    ) except -1
    @cython.locals(total=double, pivots=double, scale=double, share=double)
    cdef int inherit(
        self,
        Py_ssize_t parent,
        Py_ssize_t leaf,
        Py_ssize_t t,
        Py_ssize_t pivot,
        double of_pivot,
        double of_rest,
    ) except -1
    @cython.locals(youngest=Py_ssize_t)
    cdef bint is_renewal_due(self) except -1
    cdef Py_ssize_t next_oldest(self) except -1
