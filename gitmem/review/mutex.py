"""A lock between processes, such as lets one gitmem operation at a time into a workspace."""

import os
import sqlite3
import time

from gitmem.catalog.database import inode_of
from gitmem.errors import Refused

_PATIENCE = 120  # seconds
_POLL = 0.005


class Mutex:
    """SQLite's file lock works on every system, dies with its process, and needs no further import."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._connection: sqlite3.Connection | None = None
        self._inode = 0

    def acquire(self) -> None:
        deadline = time.monotonic() + _PATIENCE
        while not self.take():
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

    def take(self) -> bool:
        """False at once if another has it."""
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
                return self.take()
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
        return self._connection is not None
