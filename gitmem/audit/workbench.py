"""Memory while commits are being undone one after another: its files, where each fact is, and what was asked."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

from gitmem.audit.episodes import Episode
from gitmem.audit.files import name_now
from gitmem.audit.lineage import Lineage, Stored, checksum
from gitmem.audit.records import Choose, Clash
from gitmem.audit.rewrite import body_of
from gitmem.audit.wording import patched
from gitmem.catalog.history import History
from gitmem.git.trees import FILE, Blob, Change, differing
from gitmem.review.store import Store
from gitmem.review.treemerge import find_moves, text_of
from gitmem.text.entries import Entry, encode
from gitmem.text.narrow import key_counts


class Place(NamedTuple):
    """The line is only a hint: undoing a later commit may have shifted it."""

    path: str
    line: int
    checksum: int


class Undone(NamedTuple):
    """An entry that was taken back, as a commit wrote it over `old`."""

    old: Entry | None
    new: Entry
    step: Stored
    commit: str


class Workbench:
    """Files go by their names at the tip; a rename that is undone takes effect in `changes`."""

    def __init__(self, store: Store, history: History, lineage: Lineage, choose: Choose | None) -> None:
        self.repo = store.repo
        self.history = history
        self.lineage = lineage
        self.clashes: dict[str, Clash] = {}
        self.settled: set[int] = set()
        """The facts that the owner keeps in some form, which undoing an older commit must leave alone."""
        self.undone: list[Undone] = []
        self._tree = store.tree
        self._choose = choose
        self._files: dict[str, Blob | None] = {}
        self._renamed: dict[str, str] = {}
        self._places: dict[int, Place | None] = {}
        self._answers: dict[str, str | None] = {}
        self._bodies: dict[str, list[Entry]] = {}

    def name(self, path: str, seq: int, later: Sequence[Episode]) -> str:
        """The name at the tip of a file that had this path before these episodes of a commit."""
        for episode in later:
            if any(change.path == path and change.new is None for change in episode.changes):
                path = find_moves(self.repo, episode.changes).get(path, path)
        return name_now(self.repo, self.history, path, seq)

    def blob(self, path: str) -> Blob | None:
        return self._files[path] if path in self._files else self.repo.trees.file(self._tree, path)

    def text(self, path: str) -> str:
        return text_of(self.repo, self.blob(path)) or ""

    def put(self, path: str, blob: Blob | None) -> None:
        self._files[path] = blob
        self._bodies.pop(path, None)

    def write(self, path: str, text: str, mode: str | None = None) -> None:
        blob = self.blob(path)
        self.put(path, self.repo.trees.draft(encode(text), mode or (blob.mode if blob else FILE)))

    def rename_back(self, path: str, given: str, former: str) -> None:
        """Unless the file has been renamed again, or another has taken its former name."""
        taken = former in self._renamed.values() or (self.blob(former) and self._renamed.get(former, former) == former)
        if self._renamed.get(path, path) == given and self.blob(path) and not taken:
            self._renamed[path] = former

    def place(self, fact: int) -> Place | None:
        if fact not in self._places:
            found = self.lineage.place(fact)
            self._places[fact] = Place(found[0], *found[1][:2]) if found else None
        return self._places[fact]

    def move(self, fact: int, path: str, entry: Entry | None) -> None:
        self._places[fact] = Place(path, entry.line, checksum(entry)) if entry else None

    def body(self, path: str) -> list[Entry]:
        if path not in self._bodies:
            self._bodies[path] = body_of(self.text(path), path)
        return self._bodies[path]

    def entry(self, place: Place) -> Entry | None:
        """The entry at a place, or the one that it has run together with."""
        body = self.body(place.path)
        same = (entry for entry in body if entry.key and checksum(entry) == place.checksum)
        nearest = min(same, key=lambda entry: abs(entry.line - place.line), default=None)
        if nearest or place.path in self._files:
            return nearest
        return next((entry for entry in reversed(body) if entry.key and entry.line <= place.line), None)

    def ask(self, commit: str, path: str, line: int | None, why: str, *texts: str | None) -> str | None:
        """The owner's choice among the texts before, after and now; None while it is open."""
        before, after, now = texts
        id_ = hashlib.sha256(encode(repr((commit, path, texts)))).hexdigest()[:6]
        if id_ not in self._answers:
            clash = Clash(
                id_, commit, path, line, why, before, after, now, patched(before, after, now) if line else None
            )
            self._answers[id_] = self._choose(clash) if self._choose else None
            if self._answers[id_] is None:
                self.clashes[id_] = clash
        return self._answers[id_]

    def bygone(self) -> list[Undone]:
        """What was taken back in words that memory had left behind, so that the undo's own diff does not show them."""
        replaced = [one for one in self.undone if one.new.key != (one.old and one.old.key)]
        keys = {one.new.key for one in replaced}
        for path, new in self._files.items():
            texts = [text_of(self.repo, blob) or "" for blob in (self.repo.trees.file(self._tree, path), new)]
            keys = keys.difference(*key_counts(texts, path, keys))
        return [one for one in replaced if one.new.key in keys]

    def changes(self) -> list[Change]:
        files = {path: blob for path, blob in self._files.items() if path not in self._renamed}
        files |= dict.fromkeys(self._renamed)
        files |= {former: self.blob(path) for path, former in self._renamed.items() if self.blob(path)}
        return differing(files, lambda path: self.repo.trees.file(self._tree, path))
