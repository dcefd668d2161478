"""Undoing one commit on memory as it is now.

Lineage says where each of its entries has gone. Those still at home and unchanged go back through the entry
merge; the others are rewritten where they now stand, after the owner has chosen if their words differ.
"""

from collections.abc import Callable, Sequence

from gitmem.audit.episodes import Episode
from gitmem.audit.files import Revised, revised
from gitmem.audit.lineage import Stored, checksum
from gitmem.audit.rewrite import rewrite
from gitmem.audit.transitions import compared, is_prose
from gitmem.audit.wording import is_put_back
from gitmem.audit.workbench import Place, Undone, Workbench
from gitmem.review.treemerge import FileMerger, text_of
from gitmem.text.compare import Edit
from gitmem.text.entries import Entry, format_of, parse
from gitmem.text.merge import Conflict, append, merge, pick
from gitmem.text.narrow import narrow
from gitmem.text.stamps import is_stamp

_EDITED, _MOVED, _REMOVED = (f"it has been {what} since" for what in ("edited", "moved and edited", "removed"))
_EMPTY_JSON = ("{}", "[]")
Wanted = Callable[[Revised, int, Edit | None], bool]
"""Whether to undo a file's edit with this index. With no edit: its name, mode and spacing, or all of it if not text."""


class _File:
    def __init__(self, bench: Workbench, change: Revised, home: str) -> None:
        self.change = change
        self.home = home
        old, new = (text_of(bench.repo, blob) for blob in (change.old, change.new))
        now = bench.blob(self.home)
        versions = ((change.old, old), (change.new, new), (now, text_of(bench.repo, now)))
        self.is_text = all(text is not None for blob, text in versions if blob)
        self.before, self.after = old or "", new or ""
        self.edits = compared(self.before, self.after, change.path).edits if self.is_text else []
        self.deleted_since = bool(change.new and not now)
        self.undo: set[int] = set()
        self.away: dict[int, str] = {}
        """The edits among those that are dealt with elsewhere, with what the merge is to take for their new text."""


class Reversal:
    """Of one episode: the first of `episodes`, which are a commit's from that `part` on."""

    def __init__(self, bench: Workbench, seq: int, part: int, episodes: Sequence[Episode], wanted: Wanted) -> None:
        self._bench = bench
        self._steps = bench.lineage.steps_in(seq, part)
        self._commit = episodes[0].commits[-1]
        self._wanted = wanted
        self._files = {
            change.path: _File(bench, change, bench.name(change.path, seq, episodes[1:]) if change.new else change.path)
            for change in revised(bench.repo, episodes[0].changes)
        }
        self._rewrites: dict[str, dict[Entry, str]] = {}
        self._typed: list[tuple[str, str]] = []
        self.selected = False
        """Whether anything in the commit was asked for."""

    def run(self) -> None:
        for step in self._steps:
            self._follow(step)
        for path, texts in self._rewrites.items():
            self._bench.write(path, rewrite(self._bench.text(path), path, texts))
        for file in self._files.values():
            self._undo_file(file)
        for path, text in self._typed:
            self._bench.write(path, append(self._bench.text(path), text, path))

    def _undo_file(self, file: _File) -> None:
        change = file.change
        whole = self._wanted(change, -1, None)
        left_to_merge = [
            index
            for index, edit in enumerate(file.edits)
            if edit.kind == "moved" or not all(is_prose(entry, change.path) for entry in (edit.old, edit.new) if entry)
            if self._wanted(change, index, edit)
        ]
        self.selected |= whole or bool(left_to_merge)
        if not file.deleted_since:
            file.undo.update(index for index in left_to_merge if not self._restamped(file, file.edits[index].new))
        if file.is_text and (file.undo or (whole and not file.deleted_since)):
            self._undo_by_entry(file, whole)
        elif whole and not file.is_text:
            self._undo_whole(file)
        if whole and change.old_path != change.path:
            self._bench.rename_back(file.home, change.path, change.old_path)

    def _restamped(self, file: _File, entry: Entry | None) -> bool:
        """A date stamp that has moved on belongs to the later change."""
        if not (entry and file.change.old and is_stamp(entry)):
            return False
        return all(other.key != entry.key for other in parse(self._bench.text(file.home), file.home))

    def _follow(self, step: Stored) -> None:
        ends = [
            (self._files.get(path), index) for path, index in ((step.old_path, step.old_edit), (step.path, step.edit))
        ]
        known = [(file, index) for file, index in ends if file and index >= 0]
        if not known or not all(file.is_text for file, _ in known):
            return
        if not any(self._wanted(file.change, index, file.edits[index]) for file, index in known):
            return
        source, target = known[0][0], known[-1][0]
        old = source.edits[step.old_edit].old if step.old_edit >= 0 else None
        new = target.edits[step.edit].new if step.edit >= 0 else None
        if not all(is_prose(entry, step.path) for entry in (old, new) if entry):
            self._bench.undone += [Undone(old, new, step, self._commit)] if new else []
            return
        self.selected = True
        if new is None:
            self._put_back(step, source, old)
        else:
            self._take_back(step, source, target, old, new)

    def _put_back(self, step: Stored, source: _File, old: Entry | None) -> None:
        bench = self._bench
        if old is None or bench.place(step.fact) or step.fact in bench.settled:
            return
        if source.deleted_since:
            why = "its file has been deleted since"
            if not self._returns(step, source, old, None, why):
                return
        source.undo.add(step.old_edit)
        bench.move(step.fact, source.home, old)

    def _take_back(self, step: Stored, source: _File, target: _File, old: Entry | None, new: Entry) -> None:
        bench, place = self._bench, self._bench.place(step.fact)
        moved = old is not None and source is not target
        if not old or moved:
            target.undo.add(step.edit)
        if place and place.path == target.home and place.checksum == checksum(new) and step.fact not in bench.settled:
            target.undo.add(step.edit)
            source.undo.update([step.old_edit] if old else ())
            bench.move(step.fact, source.home, old)
            bench.undone.append(Undone(old, new, step, self._commit))
            return
        if not old or moved:
            target.away[step.edit] = ""
        now = place and bench.entry(place)
        if step.fact in bench.settled:
            return
        if place and now:
            self._rewrite(step, source, place, old, new, now)
            return
        bench.undone.append(Undone(old, new, step, self._commit))
        if old and not is_stamp(old) and self._returns(step, source, old, new, _REMOVED):
            source.undo.add(step.old_edit)
            target.undo.add(step.edit)
            target.away[step.edit] = ""
            bench.move(step.fact, source.home, old)

    def _rewrite(self, step: Stored, source: _File, place: Place, old: Entry | None, new: Entry, now: Entry) -> None:
        """An entry that has moved to another file, or has other words."""
        bench, before = self._bench, old.text if old else ""
        moved = old is not None and step.old_path != step.path
        if old and now.key == old.key and (not moved or place.path == source.home):
            return
        answer: str | None = before
        if now.key != new.key:
            if is_stamp(now) or (old and not moved and is_put_back(old.key, new.key, now.key)):
                return
            why = _EDITED if place.path == self._files[step.path].home else _MOVED
            answer = bench.ask(self._commit, place.path, now.line, why, old and old.text, new.text, now.text)
        if answer != before:
            bench.settled.add(step.fact)
        if answer is None or answer == now.text != before:
            return
        bench.undone.append(Undone(old, new, step, self._commit))
        goes_home = moved and answer == before and place.path != source.home
        self._rewrites.setdefault(place.path, {})[now] = "" if goes_home else answer
        if goes_home:
            source.undo.add(step.old_edit)
        elif old and not moved and answer == before:  # should it return as the heading of another entry
            source.undo.add(step.edit)
            source.away[step.edit] = before
        bench.move(step.fact, source.home if goes_home else place.path, old and old._replace(line=now.line))

    def _returns(self, step: Stored, source: _File, old: Entry, new: Entry | None, why: str) -> bool:
        """Whether an entry that is nowhere now comes back as it was. Other words are added to its file's end."""
        bench = self._bench
        if any(entry.key == old.key for entry in bench.body(source.home)):
            return False
        answer = bench.ask(self._commit, source.home, None, why, old.text, new and new.text, None)
        if answer == old.text:
            return True
        bench.settled.add(step.fact)
        if answer:
            self._typed.append((source.home, answer))
        return False

    def _undo_by_entry(self, file: _File, whole: bool) -> None:
        bench, (_, path, old, new) = self._bench, file.change
        everything = set(range(len(file.edits)))
        away = {entry: text for index, text in file.away.items() if (entry := file.edits[index].new)}
        base = rewrite(file.after, path, away, [file.before], tidy=False) if away else file.after
        # Front matter describes the file, so a new file keeps it for as long as anything else stays.
        front = {k for k, edit in enumerate(file.edits) if not old and edit.new and edit.new.kind == "front"}
        text = bench.text(file.home)
        for keep in [(everything - file.undo) | front, *([everything - file.undo] if front & file.undo else [])]:
            theirs = pick(file.before, file.after, path, keep)
            text = self._merge(file.home, base, text, theirs)
            if any(kind != "front" for kind in _kinds(text, file.home)):
                break
            base = theirs
        now = bench.blob(file.home)
        if _is_empty(text, file.home) and (not now or not old) and not (whole and old and not new):
            bench.put(file.home, None)
        else:
            bench.write(
                file.home, text, old.mode if old and (not now or (whole and new and new.mode == now.mode)) else None
            )

    def _merge(self, path: str, base: str, ours: str, theirs: str) -> str:
        def settle(conflict: Conflict) -> str | None:
            after, now, before, line = conflict
            why = "entries have been added under it since" if now == after else _EDITED if now else _REMOVED
            return self._bench.ask(self._commit, path, line, why, before, after, now)

        brackets = base.strip()[:1] + base.strip()[-1:]
        if not theirs and ours != base and format_of(path) == "json" and brackets in _EMPTY_JSON:
            theirs = brackets
        return merge(base, ours, theirs, path, settle).text

    def _undo_whole(self, file: _File) -> None:
        bench, now = self._bench, self._bench.blob(file.home)
        merger = FileMerger(
            bench.repo,
            lambda one: bench.ask(
                self._commit, one.path, None, "the file has changed since", one.proposed, one.base, one.approved
            ),
        )
        merged = merger.merge(file.home, file.change.new, now, file.change.old)
        bench.put(file.home, now if merger.conflicts else merged)


def _is_empty(text: str, path: str) -> bool:
    return not _kinds(text, path) or (text.lstrip()[:1] in "{[" and "".join(text.split()) in _EMPTY_JSON)


def _kinds(text: str, path: str) -> set[str]:
    return {entry.kind for entry in narrow([text], path)[0] if entry.key}
