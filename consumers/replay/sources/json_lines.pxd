cimport cython

from streamnb.engine.block cimport Block

cdef object UNSET, values_of
cdef Py_ssize_t MAX_RECORD_BYTES

@cython.locals(block=Block, items=list, line=bytes, values=tuple)
cdef list rows_of(list lines, tuple names)
