"""Reading refs, and moving them by compare-and-swap."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from gitmem.errors import GitError
from gitmem.git.objects import Objects
from gitmem.git.process import Git, Pipe
from gitmem.text.entries import encode

HEADS = "refs/heads/"


class RefMoved(GitError):
    """A ref no longer had the value that an update expected."""


class RefUpdate(NamedTuple):
    ref: str
    old: str | None
    new: str | None


class Refs:
    def __init__(self, git: Git, objects: Objects, common_dir: str) -> None:
        self._git = git
        self._objects = objects
        self._common_dir = common_dir
        self._updater = Pipe(git, "update-ref", "-m", "gitmem", "--stdin")

    def get(self, ref: str) -> str | None:
        info = self._objects.info(ref)
        return info.oid if info else None

    def get_each(self, refs: Sequence[str]) -> list[str | None]:
        return [info.oid if info else None for info in self._objects.info_each(refs)]

    def under(self, prefix: str) -> dict[str, str]:
        """Every ref below a prefix that ends in a slash, by the rest of its name."""
        rows = self._git.text("for-each-ref", "--format=%(objectname) %(refname)", prefix).split("\n")
        return {ref[len(prefix) :]: oid for oid, _, ref in (row.partition(" ") for row in rows if row)}

    def branch_of(self, symbolic: str = "HEAD") -> str | None:
        return self._git.text("symbolic-ref", "--quiet", symbolic, ok=(0, 1)).removeprefix(HEADS) or None

    def update(self, updates: Sequence[RefUpdate]) -> None:
        """Make the buffered objects durable, then move the refs, if each still has its old value."""
        self._objects.flush()
        absent = "00" * self._objects.id_bytes
        commands = "".join(f"update {ref} {new or absent} {old or absent}\n" for ref, old, new in updates)
        self._updater.send(encode(f"start\n{commands}commit\n"))
        try:
            self._updater.line()
            self._updater.line()
        except GitError as error:
            if moved := [ref for ref, old, new in updates if self.get(ref) not in (old, new)]:
                raise RefMoved(f"{moved[0]} was changed by another program meanwhile", "try again") from error
            raise

    def prepare_to_write(self) -> None:
        """Start the process now, so that it is ready by the time that the checks have passed."""
        self._updater.send(b"")

    def lock_files(self, updates: Sequence[RefUpdate]) -> list[str]:
        """The locks that Git may take for these updates, in either ref format."""
        shared = [f"{update.ref}.lock" for update in updates] + ["reftable/tables.list.lock"]
        if any(update.new is None for update in updates):
            shared += ["packed-refs.lock", "packed-refs.new"]
        return [os.path.join(self._common_dir, *os.fsdecode(encode(name)).split("/")) for name in shared]

    def close(self) -> None:
        self._updater.close()
