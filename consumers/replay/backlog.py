"""A heap that may be as long as the table of waiting events, and so must not be all in memory."""

from __future__ import annotations

import heapq
import math
import pickle
from collections.abc import Iterable
from typing import Any

from streamnb.engine import Store

IN_MEMORY = 50_000
FETCHED = 1000

# A moment, a serial number, an event's id, and anything else.
Row = tuple[Any, ...]


class Backlog:
    """Rows in the order of their moments. The later ones go to a temporary file."""

    def __init__(self, store: Store) -> None:
        self.store = store  # for its folder
        self.heap: list[Row] = []
        self.moments: dict[str | None, float] = {}  # of the rows in the heap, by id
        self.database: Any = None
        self.first_stored = (math.inf, 0)

    def push(self, row: Row) -> None:
        heapq.heappush(self.heap, row)
        self.moments[row[2]] = row[0]
        if len(self.heap) > IN_MEMORY:
            with self.store.explaining():
                self.spill()

    def first(self) -> Row | None:
        if self.first_stored[0] < math.inf and not (self.heap and self.heap[0] < self.first_stored):
            with self.store.explaining():
                self.fetch()
        return self.heap[0] if self.heap else None

    def pop_before(self, moment: float) -> Row | None:
        row = self.first()
        if row is None or not row[0] < moment:
            return None
        self.moments.pop(row[2], None)
        return heapq.heappop(self.heap)

    def moment_of(self, id: str | None) -> float | None:
        if id in self.moments or self.database is None:
            return self.moments.get(id)
        query = "SELECT moment FROM backlog WHERE id = ?"
        with self.store.explaining():
            found = self.database.execute(query, [id]).fetchone()
        return None if found is None else float(found[0])

    def spill(self) -> None:
        if self.database is None:
            from streamnb.engine.waiting.folder import open_temporary

            self.database = open_temporary(self.store.folder)
            self.database.executescript(
                "CREATE TABLE backlog (moment, serial, id, row);"
                "CREATE INDEX by_moment ON backlog (moment, serial);"
                "CREATE INDEX by_id ON backlog (id)"
            )
        self.heap.sort()
        self.heap, later = self.heap[: IN_MEMORY // 2], self.heap[IN_MEMORY // 2 :]
        rows = ((*row[:3], pickle.dumps(row)) for row in later)
        self.write("INSERT INTO backlog VALUES (?, ?, ?, ?)", rows)
        self.moments = {row[2]: row[0] for row in self.heap}
        self.first_stored = min(self.first_stored, later[0][:2])

    def fetch(self) -> None:
        query = "SELECT rowid, row FROM backlog ORDER BY moment, serial LIMIT ?"
        found = self.database.execute(query, [FETCHED + 1]).fetchall()
        self.first_stored = (math.inf, 0)
        if len(found) > FETCHED:
            self.first_stored = pickle.loads(found.pop()[1])[:2]
        self.write("DELETE FROM backlog WHERE rowid = ?", [each[:1] for each in found])
        for _, pickled in found:
            heapq.heappush(self.heap, row := pickle.loads(pickled))
            self.moments[row[2]] = row[0]

    def write(self, statement: str, rows: Iterable[Row]) -> None:
        with self.database:
            self.database.execute("BEGIN")
            self.database.executemany(statement, rows)
