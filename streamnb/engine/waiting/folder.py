"""The database file in a state folder: who may use it, and what is left of it afterwards."""

from __future__ import annotations

import errno
import os
import sqlite3
import tempfile
import weakref
from contextlib import suppress
from pathlib import Path

from ...errors import StoreDamaged, StoreError

SUFFIX = ".events.sqlite"
TABLES = [
    "segments (number INTEGER PRIMARY KEY, name, size, blocks)",
    "blocks (id INTEGER PRIMARY KEY, checksum, data)",
]
# Nothing is synced. The journal undoes a write that a kill cut off, and checksums find what a
# power cut spoiled.
SETUP = """
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA page_size = 8192;
PRAGMA synchronous = OFF;
PRAGMA secure_delete = OFF;
PRAGMA cache_size = -16384;
PRAGMA journal_mode = {journal};
BEGIN EXCLUSIVE;
CREATE TABLE IF NOT EXISTS {0};
CREATE TABLE IF NOT EXISTS {1};
COMMIT;
"""
NO_ROOM = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE)
# A file that is read-only though its mode was just set has a damaged header.
NO_ACCESS = (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY_DIRECTORY, sqlite3.SQLITE_PERM)


class Database(sqlite3.Connection):
    """Unlike its base, it can have a finalizer."""


def connect(file: str | Path, journal: str = "MEMORY") -> Database:
    database = sqlite3.connect(
        file, timeout=0, isolation_level=None, check_same_thread=False, factory=Database
    )
    try:
        database.executescript(SETUP.format(*TABLES, journal=journal))
        found = [sql for (sql,) in database.execute("SELECT sql FROM sqlite_master")]
        if found != [f"CREATE TABLE {table}" for table in TABLES]:
            raise sqlite3.DatabaseError("its tables are altered")
    except (sqlite3.Error, UnicodeError):
        database.close()
        raise
    return database


def open_temporary(folder: Path | None) -> Database:
    """A file that loses its name at once, so that the system frees it however the process ends."""
    if folder is not None:
        folder.mkdir(0o700, parents=True, exist_ok=True)
    descriptor, file = tempfile.mkstemp(prefix="streamnb-", dir=folder)
    os.close(descriptor)
    try:
        database = connect(file)
    finally:
        remove(file)
    if os.path.exists(file):  # Windows removes no open file.
        weakref.finalize(database, remove, file)
    return database


def open_lasting(folder: Path, app: str) -> Database:
    """The app's own file, locked for as long as it is open."""
    folder.mkdir(0o700, parents=True, exist_ok=True)
    file = folder / (app + SUFFIX)
    for other in sorted(set(folder.glob("*" + SUFFIX)) - {file}):
        raise StoreError(
            f"the folder {folder} belongs to app {other.name.removesuffix(SUFFIX)}: "
            f"give app {app} a --state-dir of its own"
        )
    with suppress(FileExistsError):
        file.touch(0o600, exist_ok=False)
    file.chmod(0o600)  # SQLite gives its journal the same mode.
    return connect(file, "PERSIST")


def remove_lasting(folder: Path, app: str) -> None:
    for ending in ("-journal", ""):
        remove(folder / (app + SUFFIX + ending))


def remove(file: str | Path) -> None:
    with suppress(OSError):
        os.unlink(file)


def explained(error: Exception, folder: Path | None) -> StoreError:
    """What a failure of SQLite or of the system means to the user."""
    place = "the temporary folder" if folder is None else f"the folder {folder}"
    code = getattr(error, "sqlite_errorcode", 0)
    if code & 0xFF == sqlite3.SQLITE_BUSY:
        return StoreError(
            f"{place} is in use by another worker: give each worker a --state-dir of its own"
        )
    if code in NO_ROOM or getattr(error, "errno", 0) in (errno.ENOSPC, errno.EFBIG):
        return StoreError(
            f"{place} has no room for more waiting events ({error}): "
            "free some space, or name a folder on a larger disk with --state-dir"
        )
    if isinstance(error, OSError) or code in NO_ACCESS:
        return StoreError(
            f"cannot write waiting events to {place} ({error}): "
            "name a folder that can be written with --state-dir"
        )
    return StoreDamaged(
        f"the waiting events in {place} are damaged ({error}): "
        "check the disk, and start again from a snapshot"
    )
