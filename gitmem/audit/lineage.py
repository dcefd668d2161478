"""The life of every entry, as steps in a disposable index that grows by one commit's changes at a time.

A fact is a chain of steps, and takes its number from the first. Each file's rows say which fact stands where.
"""

import json
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from zlib import crc32

from gitmem.audit.files import Revised, revised
from gitmem.audit.transitions import Compared, Spot, compared, is_prose, stands_alone, transitions
from gitmem.audit.wording import as_query, plain_words, query_words
from gitmem.catalog.history import History
from gitmem.review.store import Store
from gitmem.review.treemerge import text_of
from gitmem.text.entries import Entry, encode
from gitmem.text.statements import fingerprint

_SCHEMA = """
CREATE TABLE steps (id INTEGER PRIMARY KEY, seq INTEGER, fact INTEGER, wrote INTEGER, action TEXT, path TEXT,
    edit INTEGER, old_path TEXT, old_edit INTEGER, text TEXT);
CREATE INDEX steps_by_fact ON steps (fact);
CREATE INDEX steps_by_commit ON steps (seq);
CREATE TABLE files (path TEXT PRIMARY KEY, rows TEXT);
CREATE TABLE gone (mark INTEGER PRIMARY KEY, fact INTEGER);
CREATE VIRTUAL TABLE words USING fts5 (text, content = '', columnsize = 0, tokenize = 'ascii');
"""
_REVISION = 1
_BATCH = 200


class Stored(NamedTuple):
    """A step. `wrote` is the one that gave these words; an edit is an index into its file's edits, or -1."""

    id: int
    seq: int
    fact: int
    wrote: int
    action: str
    path: str
    edit: int
    old_path: str
    old_edit: int
    text: str


class Row(NamedTuple):
    line: int
    checksum: int
    fact: int
    wrote: int


def checksum(entry: Entry) -> int:
    return crc32(encode(entry.key))


def lineage_of(store: Store, history: History) -> "Lineage":
    lineage = Lineage(store, history)
    lineage.follow()
    return lineage


class Lineage:
    def __init__(self, store: Store, history: History) -> None:
        self._store = store
        self._history = history
        self._db = store.cache("lineage", _SCHEMA, _REVISION)
        self._rows: dict[str, list[Row]] = {}
        self._last_step = 0

    def follow(self) -> None:
        db, history, progress = self._db, self._history, self._store.progress
        known = history.find(db.get("head")) if db.get("scope") == history.scope else None
        if known is None:
            db.clear("steps", "files", "gone")
            db.run("INSERT INTO words (words) VALUES ('delete-all')")
            db.set("scope", history.scope)
        self._last_step = db.value("SELECT max(id) FROM steps") or 0
        first, last = known.seq + 1 if known else 1, history.last
        for start in range(first, last + 1, _BATCH):
            stop = min(start + _BATCH - 1, last)
            for seq in range(start, stop + 1):
                self._add(seq)
            self._save(stop)
            if progress and last - first > _BATCH:
                progress("Tracing entries", stop - first + 1, last - first + 1)

    def rows(self, path: str) -> list[Row]:
        if path not in self._rows:
            stored = self._db.value("SELECT rows FROM files WHERE path = ?", path)
            self._rows[path] = list(map(Row._make, json.loads(stored or "[]")))
        return self._rows[path]

    def step(self, id_: int) -> Stored:
        return self._steps("id = ?", id_)[0]

    def steps_in(self, seq: int) -> list[Stored]:
        return self._steps("seq = ?", seq)

    def life(self, fact: int) -> list[Stored]:
        return self._steps("fact = ?", fact)

    def place(self, fact: int) -> tuple[str, Row] | None:
        """Where a fact stands now."""
        path = self._db.value("SELECT path FROM steps WHERE fact = ? ORDER BY id DESC", fact)
        return next(((path, row) for row in self.rows(path) if row.fact == fact), None)

    def matching(self, query: str, limit: int = -1) -> list[Stored]:
        """The steps that wrote words which meet a full-text query; with a limit, the newest."""
        return self._steps("id IN (SELECT rowid FROM words(?) ORDER BY rowid DESC LIMIT ?)", query, limit)

    def commits_saying(self, text: str) -> set[int]:
        """The commits that add, change, move or remove an entry with these words."""
        wrote = {step.id: step.fact for step in self.matching(as_query(query_words(text)))}
        return {
            step.seq
            for fact in set(wrote.values())
            for life in [self.life(fact)]
            for earlier, step in zip(life[:1] + life, life, strict=False)
            if step.wrote in wrote or earlier.wrote in wrote
        }

    def _steps(self, condition: str, *parameters: object) -> list[Stored]:
        return list(map(Stored._make, self._db.run(f"SELECT * FROM steps WHERE {condition} ORDER BY id", *parameters)))

    def _save(self, seq: int) -> None:
        """Keep each batch, so that an interrupted build goes on from there."""
        files = [(path, json.dumps(rows, separators=(",", ":"))) for path, rows in self._rows.items()]
        self._db.run_many("INSERT OR REPLACE INTO files VALUES (?, ?)", files)
        self._db.set("head", self._history.at(seq).oid)
        self._db.commit()
        self._rows.clear()

    def _add(self, seq: int) -> None:
        repo = self._store.repo
        files = revised(repo, self._history.changes(seq))
        found = [compared(text_of(repo, file.old) or "", text_of(repo, file.new) or "", file.path) for file in files]
        before = [self.rows(file.old_path) for file in files]
        after = [self._carried(seq, *parts) for parts in zip(files, found, before, strict=True)]
        for old, new in transitions([file.path for file in files], [one.edits for one in found]):
            was = next(iter(_rows_of(before[old.file], old.entry)), None) if old else None
            row = self._record(seq, files, old, new, was)
            if new:
                after[new.file].append(row)
        self._rows |= {file.old_path: [] for file in files}
        self._rows |= {file.path: sorted(rows) for file, rows in zip(files, after, strict=True)}

    def _carried(self, seq: int, file: Revised, found: Compared, before: Sequence[Row]) -> list[Row]:
        """The rows of the entries whose words stay, at their new lines."""
        rows = []
        for old, new in found.steady:
            for row in _rows_of(before, old):
                rows.append(row if new.line == old.line else row._replace(line=row.line + new.line - old.line))
                if file.old_path != file.path:
                    self._insert(seq, row.fact, row.wrote, "moved", (file.path, -1, file.old_path, -1), new)
        return rows

    def _record(self, seq: int, files: Sequence[Revised], old: Spot | None, new: Spot | None, was: Row | None) -> Row:
        spot = new or old
        assert spot is not None
        path, entry = files[spot.file].path, spot.entry
        where = (path, new.edit if new else -1, *((files[old.file].path, old.edit) if old else ("", -1)))
        fact, wrote = was[2:] if was else (0, 0)
        if old and new:
            action, wrote = ("moved", wrote) if old.entry.key == entry.key else ("changed", 0)
        else:
            action = "removed" if old else "added"
        if action == "added" and (fact := self._take_gone(entry, path)):
            action = "restored"
        fact, wrote = self._insert(seq, fact, wrote, action, where, entry)
        if action == "removed":
            self._db.run("INSERT OR REPLACE INTO gone VALUES (?, ?)", self._mark(entry, path), fact)
        return Row(entry.line, checksum(entry), fact, wrote)

    def _insert(
        self, seq: int, fact: int, wrote: int, action: str, where: Iterable[object], entry: Entry
    ) -> tuple[int, int]:
        """A fact or a writing of 0 begins with this step."""
        id_ = self._last_step = self._last_step + 1
        text = encode(entry.text).decode(errors="replace")
        row = (id_, seq, fact or id_, wrote or id_, action, *where, text)
        self._db.run("INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", *row)
        if not wrote:
            self._db.run("INSERT INTO words (rowid, text) VALUES (?, ?)", id_, " ".join(plain_words(entry.key)))
        return fact or id_, wrote or id_

    def _take_gone(self, entry: Entry, path: str) -> int:
        """The fact that had these words when it was removed, if any."""
        if not self._db.value("SELECT 1 FROM gone"):
            return 0
        return int(self._db.value("DELETE FROM gone WHERE mark = ? RETURNING fact", self._mark(entry, path)) or 0)

    def _mark(self, entry: Entry, path: str) -> int:
        """An event or a task that recurs in another file is a new one."""
        portable = is_prose(entry, path) and stands_alone(entry)
        anywhere = portable and self._store.policy.tier(path) not in ("log", "state")
        place = [] if anywhere else [encode(path), encode(entry.section)]
        return fingerprint([*place, *encode(entry.key).split()])


def _rows_of(rows: Sequence[Row], entry: Entry) -> Sequence[Row]:
    """An entry's row. Where an earlier comparison cut the text otherwise, the rows of its parts, or of its whole."""
    mark = checksum(entry)
    at = bisect_left(rows, (entry.line, mark))
    if at < len(rows) and rows[at][:2] == (entry.line, mark):
        return rows[at : at + 1]
    start, stop = (bisect_left(rows, (line,)) for line in (entry.line, entry.line + entry.text.count("\n") + 1))
    if stop > start + 1 and rows[start].line != rows[start + 1].line:
        return rows[start:stop]
    whole = rows[start : start + 1] if stop > start else rows[start - 1 : start]
    return [row._replace(line=entry.line, checksum=mark) for row in whole]
