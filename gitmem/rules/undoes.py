"""An agent that writes back an old copy of a file erases what changed since it read it.

Flags a change that takes back all that still stands of a change made to the file in the last 14 days. State
is exempt. Give `--base` with the revision that the agent read, and the two changes merge.
"""

from collections import Counter
from collections.abc import Iterator

from gitmem.rules.check import Check, File, Problem
from gitmem.text.entries import decode, parse
from gitmem.text.statements import excerpt


def check(check: Check) -> Iterator[Problem]:
    for file in check.written if check.agent else ():
        if file.tier != "state" and (problem := next(_taken_back(check, file), None)):
            yield problem


def _taken_back(check: Check, file: File) -> Iterator[Problem]:
    history = [one for one in check.catalog.recent.changes_to(file.path) if one.path == file.path]
    if not history:
        return
    now, proposed = _keys(file.old, file.path), _keys(file.new, file.path)
    removes, adds = now - proposed, proposed - now
    if removes:
        removes -= Counter(key for one in check.written if one is not file for key in _keys(one.new, one.path))
    for earlier in history:
        before, after = (_keys(decode(check.repo.objects.read(oid)) if oid else "", file.path) for oid in earlier[2:])
        added, removed = (after - before) & now, (before - after) - now
        # What was added and has since been edited no longer tells a stale copy from a fresh one.
        if (added or removed) and added <= removes and removed <= adds and (added or not after - before):
            commit = check.repo.commit(earlier.commit)
            what = f"drops {excerpt(next(iter(added)))}" if added else f"restores {excerpt(next(iter(removed)))}"
            message = f"takes back {commit.oid[:8]} by {commit.author.name}: {what}"
            yield Problem("flag", file.path, None, message, "read the file again before writing, or give --base")


def _keys(text: str, path: str) -> Counter[str]:
    return Counter(entry.key for entry in parse(text, path) if entry.key)
