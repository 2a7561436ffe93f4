cimport cython

from .waiting.event cimport Event, new_event
from .waiting.table cimport Table

@cython.locals(trusted=Table)
cpdef rolled_back(live, earlier)
@cython.locals(known=Event, unlabelled=Event)
cpdef Event as_trusted(Table trusted, bint waits_again, Event event)
cpdef double since_of(Event event) except? -1
