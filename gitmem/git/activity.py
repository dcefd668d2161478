"""When files changed on a branch, and by whom."""

from collections.abc import Sequence
from typing import NamedTuple

from gitmem.git.process import MAGIC_PATHSPECS
from gitmem.git.repo import Repo


class Activity(NamedTuple):
    commit: str
    time: int
    paths: Sequence[str]


def activity(repo: Repo, revisions: str, *, since: int, limit: int, pathspecs: Sequence[str] = ()) -> list[Activity]:
    """The branch's own commits, newest first, each with the paths that it changed."""
    repo.objects.flush()
    walk = ("--first-parent", f"--max-count={limit}", f"--max-age={since}")
    rows = repo.git.run("rev-list", *walk, revisions, "--", *pathspecs, env=MAGIC_PATHSPECS)
    options = ("--stdin", "-r", "-z", "--root", "--always", "--raw", "--no-renames", "--diff-merges=first-parent")
    fields = iter(repo.git.fields("diff-tree", *options, "--format=%H %ct", stdin=rows) if rows else ())
    found: list[tuple[str, int, list[str]]] = []
    for field in fields:
        if field.lstrip().startswith(":"):
            found[-1][2].append(next(fields))
        else:
            commit, seconds = field.split()
            found.append((commit, int(seconds), []))
    return list(map(Activity._make, found))
