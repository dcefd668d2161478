"""Finding the entry that already holds a fact, in memory as one agent sees it."""

from collections.abc import Iterator
from typing import NamedTuple

from gitmem.recall.found import Hit
from gitmem.recall.search import PROSE, current_index, facts_like
from gitmem.review.store import Store
from gitmem.review.treemerge import text_of
from gitmem.review.view import pending_edits
from gitmem.text.entries import Entry, parse
from gitmem.text.links import link_targets
from gitmem.text.query import spaced
from gitmem.text.revision import Revision, revision_of

_CANDIDATES, _RANKED = 20, 5000


class Home(NamedTuple):
    path: str
    entry: Entry
    revision: Revision
    pending: str | None
    """The agent's proposal that brings the entry, if it is not approved yet."""

    @property
    def hit(self) -> Hit:
        return Hit(self.path, self.entry.line, self.entry.text, 1.0)


def find_home(store: Store, fact: str, agent: str, target: str) -> Home | None:
    """The entry that says the fact, or else the only one that says it with another value.

    `target` is where the fact would go. State and logs are held against that file alone, and logs are never revised.
    """
    tier = store.policy.tier(target)
    homes = list(_homes(store, fact, agent, target, everywhere=tier not in ("state", "log")))
    if known := next((home for home in homes if not home.revision.old), None):
        return known
    parts = [entry.text for entry in parse(fact, "") if entry.key and entry.kind != "heading"]
    if len(parts) > 1:
        each = (find_home(store, part, agent, target) for part in dict.fromkeys(parts))
        all_known = all(home and not home.revision.old for home in each)
        return find_home(store, parts[0], agent, target) if all_known else None
    # Several entries of one shape are a series, such as a price list.
    return homes[0] if len(homes) == 1 and tier != "log" else None


def _homes(store: Store, fact: str, agent: str, target: str, *, everywhere: bool) -> Iterator[Home]:
    policy, repo = store.policy, store.repo
    rows = facts_like(current_index(store), fact, _CANDIDATES, _RANKED) if everywhere else []
    files = {path: repo.trees.file(store.tree, path) for path in [*(row.path for row in rows), target]}
    edited: set[str] = set()
    for proposal, blobs in pending_edits(store, agent, None):
        for path, blob in blobs.items():
            if path == target or (everywhere and policy.holds_facts(path, policy.tier(path))):
                edited.add(path)
                for entry, revision in _matches(store, path, text_of(repo, blob), fact):
                    approved = parse(text_of(repo, repo.trees.file(store.tree, path)) or "", path)
                    yield Home(path, entry, revision, None if entry.key in {one.key for one in approved} else proposal)
    for path, blob in files.items():
        if path not in edited:
            yield from (Home(path, *match, None) for match in _matches(store, path, text_of(repo, blob), fact))


def _matches(store: Store, path: str, text: str | None, fact: str) -> Iterator[tuple[Entry, Revision]]:
    wanted = set(spaced(fact).split())
    is_index = path in store.policy.indexes
    for entry in parse(text or "", path):
        if entry.kind not in PROSE or (is_index and link_targets(entry.key, path)):
            continue
        shared = wanted.intersection(spaced(f"{entry.section} {entry.key}").split())
        if len(shared) * 3 >= len(wanted) and (revision := revision_of(entry.body, entry.section, fact)):
            yield entry, revision
