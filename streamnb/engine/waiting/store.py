"""The store on disk. It holds segments: lists of blocks that never change, named by their hash.

So a stored segment is either right or missing, whoever wrote it and however long ago. Each block
is one MessagePack value, and a whole segment is the array of them.
"""

from __future__ import annotations

import os
import threading
import weakref
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

from ...errors import StoreDamaged, StoreError

# A table holds this much in memory before it begins to use the disk.
MEMORY_BYTES = 64 << 20
BLOCK_BITS = 8

ONE_BLOCK = "SELECT checksum, data FROM blocks WHERE id = ?"
# Statements take and give all of a segment in one step, since each step lets go of the GIL.
ALL_BLOCKS = "SELECT CAST(group_concat(data, '') AS BLOB) FROM blocks WHERE id BETWEEN ? AND ?"

blocks_in = msgspec.msgpack.Decoder(list[msgspec.Raw]).decode


def joined(count: int, blocks: Sequence[Any]) -> bytes:
    return b"".join([b"\xdc", count.to_bytes(2), *blocks])


def name_of(data: bytes) -> bytes:
    import hashlib  # Loads OpenSSL, which a small stream can do without.

    return hashlib.sha256(data).digest()[:16]


class Stored:
    """A segment, which stays in its store for as long as this object lives."""

    __slots__ = ("__weakref__", "blocks", "name", "number", "seed", "size", "store", "unwritten")

    def __init__(self, store: Store, name: bytes, number: int, size: int, blocks: int) -> None:
        self.store, self.name, self.number = store, name, number
        self.size, self.blocks = size, blocks
        self.seed = int.from_bytes(name[:4])  # so that a block in the wrong place fails its check
        self.unwritten: Sequence[Any] | None = None

    def __del__(self) -> None:
        self.store.unused.append(self.name)

    def block(self, position: int) -> Any:
        if (unwritten := self.unwritten) is not None:
            return unwritten[position]
        store = self.store
        checksum, data = store.row(ONE_BLOCK, (self.number << BLOCK_BITS | position,)) or (0, None)
        if type(data) is not bytes or checksum != store.crc(data, self.seed ^ position):
            raise store.failure(ValueError("a block is missing or altered"))
        return data

    def whole(self) -> bytes:
        if (unwritten := self.unwritten) is not None:
            return joined(self.blocks, unwritten)
        data = joined(self.blocks, [self.store.row(ALL_BLOCKS, ids_of(self.number))[0] or b""])
        if name_of(data) != self.name:
            raise self.store.failure(ValueError("a segment is missing or altered"))
        return data


def ids_of(number: int) -> tuple[int, int]:
    return number << BLOCK_BITS, ((number + 1) << BLOCK_BITS) - 1


class Store:
    """Engines and threads may share one. It touches no disk until it is first needed.

    With an `app`, its file in `folder` outlasts the process. Otherwise the file is temporary.
    """

    def __init__(self, folder: str | os.PathLike[str] | None = None, app: str | None = None):
        self.folder = None if folder is None else Path(folder).absolute()
        self.app = None if folder is None else app
        self.memory_bytes = MEMORY_BYTES
        self.damage: StoreDamaged | None = None  # once any reader has met some
        self.unused: deque[bytes] = deque()  # names that may be deleted, unless held again
        self._lock = threading.RLock()
        self._database: Any = None
        self._process = 0
        self._has_disk = True
        self._written: dict[bytes, tuple[int, int, int]] = {}  # number, size and blocks, by name
        self._held: weakref.WeakValueDictionary[bytes, Stored] = weakref.WeakValueDictionary()
        self._unwritten: deque[Stored] = deque()
        self._last_number = 0

    def open(self, in_memory: bool = False) -> None:
        """Raises StoreError if the folder cannot be used, and StoreDamaged if its file cannot."""
        from crc32c import crc32c

        from . import folder

        with self._lock, self.explaining():
            if self._database is not None:
                return
            if in_memory:
                database = folder.connect(":memory:")
            elif self.folder is not None and self.app is not None:
                database = folder.open_lasting(self.folder, self.app)
            else:
                database = folder.open_temporary(self.folder)
            self._database, self._process, self.crc = database, os.getpid(), crc32c
            self._has_disk = not in_memory
            self._cursor = database.cursor()
            for number, name, size, blocks in database.execute("SELECT * FROM segments"):
                is_typed = (type(name), type(size), type(blocks)) == (bytes, int, int)
                if not (is_typed and 0 < number < 1 << 48 and 0 < blocks <= 1 << BLOCK_BITS):
                    raise self.failure(ValueError("its list of segments is altered"))
                self._written[name], self._last_number = (number, size, blocks), number
            self.unused += self._written

    def release(self) -> None:
        """Let another process have the app's file. A temporary one goes when the store does."""
        with self._lock:
            if self.app is not None and self._database is not None:
                # A new one, since SQLite keeps the lock while an old one has a query unfinished.
                with suppress(self._database.ProgrammingError):  # It was released before.
                    self._cursor = self._database.cursor()
                self._database.close()

    def emptied(self) -> Store:
        """A new store in this one's place. An app's file is deleted."""
        from . import folder

        self.release()
        if self.folder is not None and self.app is not None:
            folder.remove_lasting(self.folder, self.app)
        return Store(self.folder, self.app)

    def spool(self) -> Any:
        """A temporary file for a snapshot on its way, since a snapshot is checked before use."""
        import tempfile

        in_memory = max(self.memory_bytes, 1) if self._has_disk else 0  # 0 sets no limit
        folder = None if self.folder is None else str(self.folder)
        return tempfile.SpooledTemporaryFile(in_memory, dir=folder)

    def find(self, name: bytes) -> Stored | None:
        with self._lock:
            stored = self._held.get(name)
            if stored is None and name in self._written:
                stored = self._held[name] = Stored(self, name, *self._written[name])
            return stored

    def add(self, blocks: Sequence[Any]) -> Stored:
        """It cannot fail, since the segment stays in memory until `flush`."""
        data = joined(len(blocks), blocks)
        name = name_of(data)
        with self._lock:
            stored = self.find(name)
            if stored is None:
                stored = self._held[name] = Stored(self, name, 0, len(data), len(blocks))
                stored.unwritten = blocks
                self._unwritten.append(stored)
            return stored

    def flush(self) -> None:
        """Write what was added. After a failure nothing is lost, and it may be called again."""
        with self._lock:
            while self._unwritten:
                if self._database is None:
                    self.open()
                self._check_process()
                with self.explaining():
                    self._delete_unused()
                    self._write(self._unwritten[0])
                self._unwritten.popleft()

    def _delete_unused(self) -> None:
        """A few before each write, which then takes their room."""
        deleted = 0
        while self.unused and deleted < 2:
            name = self.unused[0]
            if name in self._written and name not in self._held:
                number = self._written[name][0]
                with self._transaction() as execute:
                    execute("DELETE FROM segments WHERE number = ?", (number,))
                    execute("DELETE FROM blocks WHERE id BETWEEN ? AND ?", ids_of(number))
                del self._written[name]
                deleted += 1
            self.unused.popleft()

    def _write(self, stored: Stored) -> None:
        assert stored.unwritten is not None
        number, values = self._last_number + 1, []
        for position, block in enumerate(stored.unwritten):
            checksum = self.crc(block, stored.seed ^ position)
            values += [number << BLOCK_BITS | position, checksum, block]
        entry = number, stored.size, stored.blocks
        with self._transaction() as execute:
            execute("INSERT INTO segments VALUES (?, ?, ?, ?)", (number, stored.name, *entry[1:]))
            execute("INSERT INTO blocks VALUES " + ",".join(["(?,?,?)"] * stored.blocks), values)
        self._written[stored.name] = entry
        self._last_number = stored.number = number
        stored.unwritten = None

    def row(self, query: str, values: tuple[int, ...]) -> Any:
        self._check_process()
        with self._lock:
            try:
                return self._cursor.execute(query, values).fetchone()
            except (self._database.Error, UnicodeError) as error:
                raise self.failure(error) from None

    def _check_process(self) -> None:
        if self._process != os.getpid():
            raise StoreError(
                "this engine's waiting events are in a file of the process that it was forked "
                "from: load the engine after the fork"
            )

    @contextmanager
    def _transaction(self) -> Iterator[Any]:
        with self._database:
            self._database.execute("BEGIN")
            yield self._database.execute

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Turns the failures of a disk into StoreError."""
        import sqlite3

        try:
            yield
        except (sqlite3.Error, OSError, UnicodeError) as error:
            raise self.failure(error) from None

    def failure(self, error: Exception) -> StoreError:
        from . import folder

        failure = folder.explained(error, self.folder)
        if isinstance(failure, StoreDamaged):
            self.damage = StoreDamaged(*failure.args)  # a copy holds on to no traceback
        return failure


StateDir = str | os.PathLike[str] | Store | None


def store_in(state_dir: StateDir) -> Store:
    """A folder that was named is tried at once, so that a mistake shows before it matters."""
    if isinstance(state_dir, Store):
        return state_dir
    store = Store(state_dir)
    if state_dir is not None:
        store.open()
    return store
