cimport cython
from libc.math cimport INFINITY as inf, exp, exp2, fabs

from ..stats.weights cimport remainder
from .classes cimport Classes
from .fields cimport Fields
from .batch.table cimport Table
from .row cimport Row
from .stepwise cimport Stepwise


cdef class Core(Stepwise):
    cdef readonly dict settings
    cdef readonly Classes classes
    cdef readonly Fields fields
    cdef readonly Row row
    cdef readonly double unit
    cdef long long epoch
    cdef double half_life
    cdef double[::1] scores

    cdef list labels(self)
    cdef long long revision(self) except -1
    cdef int check_label(self, label) except -1
    cdef Py_ssize_t predict(self) except -2
    @cython.locals(total=double, gap=double)
    cdef int normalise(self, Py_ssize_t best) except -1
    cdef dict named_probabilities(self)
    @cython.locals(c=Py_ssize_t)
    cdef void learn(self, y, double w)
    cdef void unlearn(self, y, double w, long long age)

    @cython.locals(best=Py_ssize_t)
    cdef Py_ssize_t rank(self) except -2
    cdef int score(self) except -1
    cdef int score_apart(self) except -1
    cdef int score_term(self, Py_ssize_t term) except -1
    @cython.locals(best=Py_ssize_t)
    cdef Py_ssize_t top(self) except -2
    @cython.final
    cdef inline bint ties(self, Py_ssize_t c, Py_ssize_t other) except -1
    cdef int advance(self) except -1
    cdef double unit_at(self, long long clock) noexcept

    cdef int read_row(self, Table table, Py_ssize_t i) except -1
    @cython.final
    @cython.locals(size=Py_ssize_t)
    cdef int read_mixed(self, Table table, Py_ssize_t i) except -1
    @cython.final
    @cython.locals(row=Row, size=Py_ssize_t, gaps=int)
    cdef int read_dense(self, Table table, Py_ssize_t i) except -1
    @cython.final
    @cython.locals(size=Py_ssize_t, entry=Py_ssize_t, column=Py_ssize_t)
    cdef int read_sparse(self, Table table, Py_ssize_t i) except -1
    @cython.final
    cdef int start_row(self, Py_ssize_t size) except -1
    @cython.final
    cdef inline bint take_cell(
        self, Table table, Py_ssize_t column, Py_ssize_t slot, double value, Py_ssize_t place
    ) except -1
    @cython.final
    cdef Py_ssize_t look_up_column(self, Table table, Py_ssize_t column, double value) except -2
    cdef Py_ssize_t slot_of(self, Table table, Py_ssize_t column) except -2
    cdef int check_numbers(self, Table table) except -1
    cdef int check_columns(self, Table table) except -1
    cdef Py_ssize_t prepare(self) except -1
    cdef int add_evidence(self, Py_ssize_t start, Py_ssize_t stop) except -1
    cdef object term_name(self, Py_ssize_t term)
    cdef list new_fields(self)
    cdef int train(self, Py_ssize_t c, double w) except -1
    cdef int untrain(self, Py_ssize_t c, double w) except -1
    cdef dict shares(self, Py_ssize_t chosen, Py_ssize_t rival)
    cdef int add_row(self, Py_ssize_t c, double weight) except -1
    cdef int remove_row(self, Py_ssize_t c, double weight, bint last) except -1
