cimport cython

from .vocabulary cimport CACHED
from .weights cimport remainder

cdef enum:
    FIRST, SIZE, GROUP


@cython.final
cdef class Counts:
    cdef readonly Py_ssize_t slots, cells, filled, groups, classes
    cdef int touched
    cdef int[:, ::1] blocks
    cdef short[::1] owners
    cdef double[::1] amounts, idle, by_class
    cdef double[:, ::1] totals
    cdef int[::1] kinds, spare

    cpdef int reserve(self, Py_ssize_t groups, Py_ssize_t classes) except -1
    cpdef Py_ssize_t open(self, Py_ssize_t group) except -1
    cdef int open_many(self, Py_ssize_t count) except -1
    cdef int reserve_idle(self) except -1
    cpdef int close(self, Py_ssize_t slot) except -1
    @cython.locals(first=Py_ssize_t, cell=Py_ssize_t)
    cpdef bint reopen(self, Py_ssize_t slot, Py_ssize_t group) except -1
    @cython.locals(first=Py_ssize_t, cell=Py_ssize_t, pooled=double)
    cpdef double pooled(self, Py_ssize_t slot) except -1
    cpdef Py_ssize_t group_of(self, Py_ssize_t slot) except -1
    @cython.locals(first=Py_ssize_t, size=Py_ssize_t, cell=Py_ssize_t)
    cdef inline Py_ssize_t find(self, Py_ssize_t slot, Py_ssize_t c) except -2
    cdef int warm(self, int[::1] slots, Py_ssize_t size) except -1
    cpdef double get(self, Py_ssize_t slot, Py_ssize_t c) except -1
    @cython.locals(first=Py_ssize_t, size=Py_ssize_t, cell=Py_ssize_t)
    cpdef double gather(self, Py_ssize_t slot) except -1
    @cython.locals(pooled=double)
    cpdef double pooled_total(self, Py_ssize_t group) except -1
    cpdef inline double update(self, Py_ssize_t slot, Py_ssize_t c, double amount) except -1
    cdef int update_all(
        self, int[::1] slots, Py_ssize_t start, Py_ssize_t stop, Py_ssize_t c, double amount
    ) except -1
    cpdef double remove(self, Py_ssize_t slot, Py_ssize_t c, double amount) except -1
    @cython.locals(first=Py_ssize_t, size=Py_ssize_t, cell=Py_ssize_t)
    cdef Py_ssize_t insert(self, Py_ssize_t slot, Py_ssize_t c) except -1
    cdef int release(self, Py_ssize_t first, Py_ssize_t size) except -1
    @cython.locals(first=Py_ssize_t, room=Py_ssize_t)
    cdef Py_ssize_t claim(self, int order) except -1
    cpdef double idle_weight(self, Py_ssize_t slot) except -1
    cpdef int set_idle(self, Py_ssize_t slot, double weight) except -1
    cpdef bint is_empty(self, Py_ssize_t slot) except -1
    @cython.locals(first=Py_ssize_t, cell=Py_ssize_t)
    cpdef int merge_slot(
        self, Py_ssize_t slot, Counts other, Py_ssize_t theirs, list classes, double factor
    ) except -1
    @cython.locals(first=Py_ssize_t, cell=Py_ssize_t, kept=Py_ssize_t)
    cpdef int drop_class(self, Py_ssize_t dropped) except -1
    @cython.locals(
        chosen="long long[::1]", sizes="short[::1]", groups="int[::1]", owners="short[::1]",
        amounts="double[::1]", first=Py_ssize_t, cell=Py_ssize_t, kept=Py_ssize_t,
    )
    cpdef dict state(self, slots)
    @cython.locals(
        sizes="const short[:]", groups="const int[:]", owners="const short[:]",
        amounts="const double[:]", first=Py_ssize_t, cell=Py_ssize_t, source=Py_ssize_t,
    )
    cpdef restore(self, state, Py_ssize_t slots, Py_ssize_t group_count, Py_ssize_t classes)

@cython.locals(order=int)
cdef int order_of(Py_ssize_t size) noexcept
