"""Telling that no branch has moved, without starting Git."""

import hashlib
import os

_FILES = ("HEAD", "config", "packed-refs", "reftable/tables.list")
_FOLDERS = ("refs/heads", "refs/remotes")


def refs_stamp(root: str) -> str | None:
    """Differs whenever a branch or the config may. None unless the repo is in a plain `.git` folder.

    Git replaces each of these files by renaming a new one over it, so its inode and time tell.
    """
    git_dir = os.path.join(root, ".git")
    if not os.path.isdir(os.path.join(git_dir, "objects")):
        return None
    paths = [os.path.join(git_dir, name) for name in _FILES]
    for top in _FOLDERS:
        paths += [
            f"{folder}/{name}" for folder, _, names in os.walk(os.path.join(git_dir, top)) for name in sorted(names)
        ]
    return hashlib.sha256(ascii([(path, _identity(path)) for path in paths]).encode()).hexdigest()


def _identity(path: str) -> tuple[int, int, int] | None:
    try:
        found = os.stat(path)
    except OSError:
        return None
    return found.st_ino, found.st_ctime_ns, found.st_size
