"""Showing a proposal, to read or to edit. After a refusal, the same pages hold what the reviewer had typed."""

from collections.abc import Sequence
from typing import NamedTuple

from flask import Blueprint, render_template, request

from gitmem.errors import GitmemError
from gitmem.records import Diff, Finding
from gitmem.text.merge import merge
from gitmem.text.summary import FileTexts
from gitmem.web.changes import Changes
from gitmem.web.desk import neighbours, workspace
from gitmem.web.editable import Editable, digest, unix_lines

pages = Blueprint("proposal", __name__)
_EDIT_CHARACTERS = 500_000
_EDIT_FILES = 20


class Box(NamedTuple):
    """An edit box. `start` is the text before any typing."""

    id: str
    path: str
    start: str
    text: str


@pages.get("/proposals/<path:name>")
def show(name: str) -> str:
    return reading_page(workspace().diff(name))


def version(diff: Diff) -> str:
    """All that an approval rests on. It stays the same while other entries of the files change."""
    proposal = diff.proposal
    edits = [
        (file.path, file.old_path, [(kind, old and old.key, new and new.key) for kind, old, new in edits])
        for file in diff.files
        for edits in [diff.summary.edits.get(file.path, ())]
    ]
    findings = sorted((one.severity, one.rule, one.path) for one in proposal.findings if one.severity != "note")
    return digest(ascii((proposal.tip, edits, findings, [conflict[2:] for conflict in proposal.conflicts])))


def conflict_id(path: str, sides: Sequence[object]) -> str:
    return digest(ascii((path, *sides)))


def reading_page(diff: Diff, error: GitmemError | None = None, findings: Sequence[Finding] = ()) -> str:
    proposal = diff.proposal
    # Entries are numbered within one version, so picks made in another mean nothing.
    picks = request.form.getlist("drop", type=int) if request.form.get("version") == version(diff) else []
    conflicts = [
        (conflict_id(one.path, one[2:]), one, Editable(one.proposed or one.approved or "").shown)
        for one in proposal.conflicts
    ]
    return render_template(
        "proposal.html",
        **_shared(diff, error, findings),
        nearest=workspace().nearest(diff) if proposal.branch else [],
        conflicts=conflicts,
        dropped=picks,
        neighbours=neighbours(proposal.id),
    )


def editing_page(diff: Diff, error: GitmemError | None = None, findings: Sequence[Finding] = ()) -> str:
    only = request.form.get("edit", "")
    files = [file for file in diff.files if file.new is not None]
    typed = [file for file in files if f"text-{digest(file.path)}" in request.form]
    chosen = typed or _few([file for file in files if only in ("", digest(file.path))])
    boxes = list(map(_box, chosen))
    ids = {box.id for box in boxes}
    orphans = [text for name, text in request.form.items() if name.startswith("text-") and name[5:] not in ids]
    return render_template(
        "edit.html", **_shared(diff, error, findings), boxes=boxes, orphans=orphans, unboxed=len(files) - len(boxes)
    )


def _shared(diff: Diff, error: GitmemError | None, refused_for: Sequence[Finding]) -> dict[str, object]:
    findings = list(dict.fromkeys([*(one for one in refused_for if one.severity == "block"), *diff.proposal.findings]))
    return {
        "diff": diff,
        "proposal": diff.proposal,
        "version": version(diff),
        "changes": Changes(diff.files, diff.summary),
        "findings": findings,
        "blocking": list(dict.fromkeys(one.rule for one in findings if one.severity == "block")),
        "error": error,
        "digest": digest,
    }


def _few(files: Sequence[FileTexts]) -> list[FileTexts]:
    few, room = [], _EDIT_CHARACTERS
    for file in files:
        if len(file.new or "") <= room:
            few.append(file)
            room -= len(file.new or "")
    return few[:_EDIT_FILES]


def _box(file: FileTexts) -> Box:
    """What was typed is carried over to the file as it is now, so that it undoes nobody's later change."""
    id_, now = digest(file.path), Editable(file.new or "").shown
    start, typed = (unix_lines(request.form.get(f"{field}-{id_}", now)) for field in ("start", "text"))
    if start != now:
        typed = merge(start, now, typed, file.path, lambda conflict: conflict.theirs or "").text
    return Box(id_, file.path, now, typed)
