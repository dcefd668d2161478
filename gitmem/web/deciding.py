"""What the buttons of a proposal's pages do."""

from collections.abc import Callable, Sequence

from flask import Blueprint, redirect, request, url_for
from flask.typing import ResponseReturnValue

from gitmem.errors import BadInput, GitmemError, Refused
from gitmem.records import Conflict, Diff, Finding, Proposal, Write
from gitmem.text.entries import encode
from gitmem.web.desk import cross_off, neighbours, tell, workspace
from gitmem.web.editable import Editable, digest, unix_lines
from gitmem.web.proposal import conflict_id, editing_page, reading_page, version

pages = Blueprint("deciding", __name__)


class _NotMerged(Refused):
    def __init__(self, outcome: Proposal) -> None:
        blocked = outcome.state == "blocked"
        advice = "change the text, or waive the rule with a reason" if blocked else outcome.hint or ""
        super().__init__(f"not merged: {outcome.problem}", advice)
        self.findings: Sequence[Finding] = outcome.findings


@pages.post("/proposals/<path:name>")
def decide(name: str) -> ResponseReturnValue:
    diff = workspace().diff(name, mark_shown=False)
    action = request.form.get("action", "")
    try:
        if action in _DECISIONS:
            return _go_on(diff, _DECISIONS[action])
        if action == "comment":
            workspace().comment(diff.proposal.id, _note())
            return redirect(url_for("proposal.show", name=name, _anchor="discussion"), 303)
        if action == "reopen":
            tell(f"Reopened {workspace().reopen(diff.proposal.id).id}.")
            _leave_note(diff)
            return redirect(url_for("proposal.show", name=name), 303)
    except GitmemError as error:
        now = workspace().diff(name)
        page = editing_page if action == "save" and now.proposal.branch else reading_page
        return page(now, error, error.findings if isinstance(error, _NotMerged) else ()), 409
    # Turning a page and opening the editor change nothing, and keep what was typed.
    editing = diff.proposal.branch and any(field.startswith(("edit", "text-")) for field in request.form)
    return (editing_page if editing else reading_page)(workspace().diff(name))


def _go_on(diff: Diff, decision: Callable[[Diff], Proposal]) -> ResponseReturnValue:
    proposal = diff.proposal
    if proposal.branch is None:
        raise Refused(f"this proposal is already {proposal.state}", "nothing more was done")
    if request.form.get("version") != version(diff):
        raise Refused("this proposal has changed since you opened it", "nothing was done; here it is as it stands now")
    before, after = neighbours(proposal.id)
    outcome = decision(diff)
    if outcome.problem:
        raise _NotMerged(outcome)
    cross_off(proposal.id)
    tell(f"{outcome.state.capitalize()}: {proposal.message or proposal.id}", outcome.commit)
    following = after or before
    return redirect(url_for("proposal.show", name=following) if following else url_for("inbox.everything"), 303)


def _note() -> str:
    return unix_lines(request.form.get("note", "")).strip()


def _leave_note(diff: Diff) -> None:
    if _note():
        workspace().comment(diff.proposal.id, _note())


def _waived() -> list[str]:
    rules = request.form.getlist("allow")
    if rules and not _note():
        raise BadInput("a waiver needs a reason, which is recorded", "write one in the box")
    return rules


def _merged(diff: Diff, take: Callable[[Conflict], str | None], edits: Sequence[Write] = ()) -> Proposal:
    waived, both = _waived(), request.form["action"] == "keep-both"
    (outcome,) = workspace().approve(
        diff.proposal.id, expect=diff.proposal.tip, take=take, edits=edits, keep_both=both, allow=waived, reason=_note()
    )
    if not outcome.problem and not waived:
        _leave_note(diff)
    return outcome


def _approve(diff: Diff) -> Proposal:
    dropped = set(request.form.getlist("drop", type=int))
    if not dropped:
        answers = {(one.path, *one[2:]): _answer(one) for one in diff.proposal.conflicts}
        return _merged(diff, lambda one: answers.get((one.path, *one[2:])))
    kept = set(range(1, sum(map(len, diff.summary.edits.values())) + 1)) - dropped
    if request.form["action"] == "keep-both":
        raise BadInput("keeping both takes every entry", "put back those that you left out, or edit the text")
    if not kept:
        raise BadInput("you have left out every entry", "reject the proposal instead")
    return workspace().approve_entries(diff, kept, allow=_waived(), reason=_note())


def _answer(conflict: Conflict) -> str:
    id_ = conflict_id(conflict.path, conflict[2:])
    side = request.form.get(f"side-{id_}") or request.form.get("rest")
    if side == "own":
        text = Editable(conflict.proposed or conflict.approved or "").saved(request.form.get(f"own-{id_}", ""))
        return text.rstrip("\r\n") if conflict.line else text
    if side not in ("approved", "proposed"):
        raise BadInput(f"a conflict in {conflict.path} is still open", "choose which text to keep")
    return getattr(conflict, side) or ""


def _save(diff: Diff) -> Proposal:
    edits = []
    for path, _, new, _ in diff.files:
        typed = request.form.get(f"text-{digest(path)}")
        if typed is not None and new is not None:
            editable = Editable(new)
            if unix_lines(request.form.get(f"start-{digest(path)}", "")) != editable.shown:
                raise Refused(f"{path} changed while you were editing", "your edits are carried over; check and save")
            if (text := editable.saved(typed)) != new:
                edits.append(Write(path, text, seen=encode(new)))
    return _merged(diff, diff.as_shown, edits)


def _reject(diff: Diff) -> Proposal:
    proposal, remember = diff.proposal, "forget" not in request.form
    return workspace().reject(proposal.id, reason=_note(), expect=proposal.tip, remember=remember)[0]


_DECISIONS = {"approve": _approve, "keep-both": _approve, "save": _save, "reject": _reject}
