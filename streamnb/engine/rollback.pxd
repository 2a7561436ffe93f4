cimport cython

from .kept cimport Kept, new_kept

@cython.locals(known=Kept, event=Kept, unlabelled=Kept)
cpdef rolled_back(live, earlier)
cpdef double since_of(Kept event) except? -1
