"""One gitmem operation at a time in a workspace."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from gitmem.errors import Refused

_PATIENCE = 120  # seconds
_POLL = 0.005


@contextmanager
def exclusively(directory: str) -> Iterator[None]:
    """SQLite's file lock works on every system, dies with its process, and needs no further import."""
    path = os.path.join(directory, "mutex")
    deadline = time.monotonic() + _PATIENCE
    with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as connection:
        while not _take(connection, path):
            if time.monotonic() > deadline:
                raise Refused("another gitmem command has been busy here for two minutes", "wait for it, or end it")
            time.sleep(_POLL)
        yield


def _take(connection: sqlite3.Connection, path: str) -> bool:
    try:
        connection.executescript("PRAGMA journal_mode = OFF; BEGIN IMMEDIATE")
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_NOTADB:
            os.truncate(path, 0)
        elif error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        return False
    return True
