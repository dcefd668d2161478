"""One gitmem operation at a time in a workspace."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from gitmem.catalog.database import inode_of
from gitmem.errors import Refused

_PATIENCE = 120  # seconds
_POLL = 0.005


class Mutex:
    """SQLite's file lock works on every system, dies with its process, and needs no further import."""

    def __init__(self, directory: str) -> None:
        self._path = os.path.join(directory, "mutex")
        self._connection: sqlite3.Connection | None = None
        self._inode = 0

    def acquire(self) -> None:
        deadline = time.monotonic() + _PATIENCE
        while not self._take():
            if time.monotonic() > deadline:
                raise Refused("another gitmem command has been busy here for two minutes", "wait for it, or end it")
            time.sleep(_POLL)

    def release(self) -> None:
        if self._connection:
            self._connection.rollback()

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def _take(self) -> bool:
        try:
            # A lock on a file that has been deleted would keep nobody out.
            if self._connection is None or self._inode != inode_of(self._path):
                self.close()
                self._connection = sqlite3.connect(self._path, 0, isolation_level=None, check_same_thread=False)
                self._inode = inode_of(self._path)
                self._connection.execute("PRAGMA journal_mode = MEMORY")
            self._connection.execute("BEGIN IMMEDIATE")
        except sqlite3.DatabaseError as error:
            self.close()
            if error.sqlite_errorcode == sqlite3.SQLITE_NOTADB:
                os.truncate(self._path, 0)
            elif error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
        return self._connection is not None


@contextmanager
def exclusively(directory: str) -> Iterator[None]:
    with closing(Mutex(directory)) as mutex:
        mutex.acquire()
        yield
