from ....stats.moments cimport Moments
from .view cimport View


cdef class MomentsView(View):
    cdef readonly Moments moments
