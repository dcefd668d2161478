"""An agent that learned something wrong once will learn it again.

Blocks an entry that a reviewer rejected or reverted, and quotes the reason. Flags a near match. `gitmem
reopen`, or approving with `--allow rejected-before`, lifts it. Archives and the owner's own commits are exempt.
"""

from collections.abc import Iterator

from gitmem.catalog.refusals import Claim, Refusal, claims
from gitmem.rules.check import Check, Problem
from gitmem.text.statements import excerpt, words

_NEAR = 0.6  # the share of their words that two entries have in common


def check(check: Check) -> Iterator[Problem]:
    refusals = check.catalog.refusals
    if check.agent is None or not refusals.any():
        return
    standing = {claim.key for file in check.files for claim in claims(file.old, file.path)}
    for file in check.written:
        for claim in claims(file.new, file.path) if file.tier != "archive" else ():
            if claim.key in standing:
                continue
            if refusal := refusals.exact(claim):
                message = f"{excerpt(claim.entry.key)} was {_verdict(check, refusal)}"
                yield Problem("block", file.path, claim.entry.line, message, "leave it out, or ask the reviewer")
            elif file.tier not in ("log", "state") and (refusal := _nearest(claim, refusals.candidates(claim))):
                message = f"is close to {excerpt(refusal.text)}, which was {_verdict(check, refusal)}"
                yield Problem("flag", file.path, claim.entry.line, message, "check that the reason does not apply")


def _nearest(claim: Claim, candidates: list[Refusal]) -> Refusal | None:
    ours = set(claim.words)

    def overlap(refusal: Refusal) -> float:
        theirs = set(words(refusal.text))
        return len(ours & theirs) / len(ours | theirs)

    best = max(candidates, key=overlap, default=None)
    return best if best and overlap(best) >= _NEAR else None


def _verdict(check: Check, refusal: Refusal) -> str:
    record = check.repo.commit(refusal.record)
    verb = "reverted" if record.trailer("Decision") == "reverted" else "rejected"
    reason = f": {excerpt(record.quoted, 400)}" if record.quoted else ""
    return f"{verb} by {record.committer.name} ({record.trailer('Proposal') or record.oid[:8]}){reason}"
