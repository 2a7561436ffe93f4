cimport cython

from .kept cimport Kept, new_kept

@cython.locals(kept=Kept)
cpdef bytes encode_learnable(list run)
@cython.locals(kept=Kept)
cpdef bytes encode_run(list run)
@cython.locals(kept=Kept, shared=list, rows=list)
cdef list decode_run(data, dict one_copy)
