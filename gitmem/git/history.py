"""Walking a branch's own line of commits, many at a time."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from gitmem.git.objects import MissingObject
from gitmem.git.repo import Repo
from gitmem.git.trees import Blob, Change

Changes = dict[str, list[Change]]
"""By commit."""
_FEW = 3  # commits, which are read sooner than another Git process starts


class Link(NamedTuple):
    oid: str
    time: int
    parent: str
    """The first parent; "" for a root, or at the edge of a shallow clone."""


def first_parents(repo: Repo, tip: str, *known: str) -> list[Link]:
    """The first-parent line from `tip` down to what `known` reach, oldest first."""
    if len(known) == 1 and (few := _few_above(repo, tip, known[0])):
        return few
    repo.objects.flush()
    stop = [f"^{oid}" for oid in known if oid]
    rows = repo.git.text("rev-list", "--first-parent", "--reverse", "--parents", "--timestamp", tip, *stop, "--")
    fields = ([*row.split(), ""] for row in rows.splitlines())
    return [Link(oid, int(time), parent) for time, oid, parent, *_ in fields]


def changes_of(repo: Repo, links: Sequence[Link]) -> Changes:
    """What each commit changes against its first parent."""
    if len(links) <= _FEW:
        return {link.oid: repo.trees.diff(repo.tree_of(link.parent), repo.tree_of(link.oid)) for link in links}
    request = "".join(f"{link.oid} {link.parent}".rstrip() + "\n" for link in links)
    options = ("-r", "-z", "--raw", "--root", "--always", "--no-renames", "--no-abbrev")
    fields = iter(repo.git.fields("diff-tree", "--stdin", *options, stdin=request.encode()))
    found: Changes = {link.oid: [] for link in links}
    changes: list[Change] = []
    for field in fields:
        if field.startswith(":"):
            old_mode, new_mode, old, new, _ = field[1:].split()
            changes.append(Change(next(fields), _blob(old_mode, old), _blob(new_mode, new)))
        else:
            changes = found[field]
    return found


def _few_above(repo: Repo, tip: str, known: str) -> list[Link]:
    """The line down to `known` itself, if that is near."""
    links: list[Link] = []
    with suppress(MissingObject):
        while known and tip != known and len(links) < _FEW and (commit := repo.commit(tip)).parents:
            tip = commit.parents[0]
            links.append(Link(commit.oid, commit.time, tip))
    return links[::-1] if tip == known else []


def _blob(mode: str, oid: str) -> Blob | None:
    return Blob(mode, oid) if int(mode) else None
