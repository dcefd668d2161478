"""An agent that learned something wrong once will learn it again.

Blocks an entry that a reviewer rejected or reverted, and quotes the reason. Flags a near match, a removal that was
rejected, and the entry in a proposal that was already waiting at the time. `gitmem reopen`, or approving with
`--allow rejected-before`, lifts it. Archives and the owner's own commits are exempt, and so are the entries of a
proposal that was blocked for its place, size or form when it was rejected.
"""

from collections.abc import Iterator

from gitmem.catalog.refusals import Claim, Refusal, claims
from gitmem.rules.check import Check, Problem
from gitmem.text.statements import excerpt, fingerprint, words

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
                waiting = check.proposal in check.repo.commit(refusal.record).trailers("Spares")
                yield Problem(
                    "flag" if waiting else "block",
                    file.path,
                    claim.entry.line,
                    message,
                    "leave it out, or ask the reviewer",
                )
            elif file.tier not in ("log", "state") and (
                refusal := _nearest(claim, _not_approved(check, refusals.candidates(claim), standing))
            ):
                message = f"is close to {excerpt(refusal.text)}, which was {_verdict(check, refusal)}"
                yield Problem("flag", file.path, claim.entry.line, message, "check that the reason does not apply")


def _not_approved(check: Check, candidates: list[Refusal], standing: set[int]) -> list[Refusal]:
    """A rejected copy repeats approved entries, and what resembles those is no worse for it."""
    keys = (fingerprint(words(one.text)) for one in candidates)
    return [
        one
        for one, key in zip(candidates, keys, strict=True)
        if key not in standing and not check.catalog.facts.holders(key)
    ]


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
