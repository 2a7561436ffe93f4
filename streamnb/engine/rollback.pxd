cimport cython

from .engine cimport Engine
from .waiting.event cimport Event, new_event
from .waiting.table cimport Table

@cython.locals(engine=Engine, table=Table, trusted=Table, event=Event, known=Event, successor=Event)
cpdef rolled_back(live, earlier)
cdef bint is_same(Event event, Event known) except -1
cdef int exchange(Table table, str id, Event successor) except -1
