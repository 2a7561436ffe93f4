cimport cython

from .counted cimport Counted
from .evidence cimport LATEST, TRIPLES, TRIPLES_ROOT, WORDS, WORDS_ROOT, Evidence
from .terms cimport GROUPS, OF_WORDS, Terms

@cython.locals(group=Py_ssize_t, start=Py_ssize_t, stop=Py_ssize_t, end=Py_ssize_t, name=object)
cpdef dict shares_of(
    list names, Evidence evidence, Counted counted, Terms terms, double unit,
    Py_ssize_t chosen, Py_ssize_t rival,
)
