"""The commit with which a workspace starts: its policy, and its memory if that holds no secret."""

from collections.abc import Mapping, Sequence

from gitmem.errors import Refused
from gitmem.git.commits import compose
from gitmem.git.trees import Blob, Change
from gitmem.git.worktree import Difference, Worktree
from gitmem.policy.model import POLICY_FILE, Policy
from gitmem.records import Finding, Skipped
from gitmem.review.assess import blocks, waive, waiver_trailers
from gitmem.review.files import read_if_there
from gitmem.review.store import Store
from gitmem.review.transaction import Transaction
from gitmem.review.uncommitted import Uncommitted, differences, read_uncommitted
from gitmem.rules import secret
from gitmem.rules.engine import finding
from gitmem.text.entries import decode


def first_commit(
    store: Store, policy: Policy, files: Mapping[str, bytes], waived: Mapping[str, str]
) -> tuple[str, list[Skipped]]:
    repo, worktree = store.repo, Worktree(store.repo)
    on_branch = repo.refs.branch_of() == store.branch
    if not on_branch and not store.approved:
        raise Refused(
            f"there is no branch {store.branch} to approve onto",
            "switch to it, or name another with --branch",
        )
    changed = [one for one in differences(store, policy) if on_branch and one.path != POLICY_FILE]
    stored = [one.path for one in repo.trees.diff("", store.tree) if policy.is_memory(one.path)]
    if filtered := worktree.filtered([*stored, *(one.path for one in changed)]):
        hint = "gitmem stores bytes as written, which would bypass it; leave such files out of `memory`"
        raise Refused(f".gitattributes stores {filtered[0]} through a filter or another encoding", hint)
    blobs, findings, skipped = _scan(store, policy, changed)
    if leaks := blocks(waive(findings, waived)):
        raise _would_leak(leaks)
    changes = _stored(store, changed, blobs)
    files = {POLICY_FILE: read_if_there(worktree.file(POLICY_FILE)) or b"", **files}
    changes += [Change(path, repo.trees.file(store.tree, path), repo.trees.draft(data)) for path, data in files.items()]
    trailers = [("Approved-by", str(repo.user)), *waiver_trailers(findings, waived)]
    with Transaction(store) as transaction:
        message = compose("Put memory under review with gitmem", trailers)
        commit = transaction.land(changes, message, repo.user, repo.user, strict=False)
        transaction.record("adopted", "Adopt the memory as it stands", repo.user, [*trailers, ("Merge", commit)])
    return commit, skipped


def _scan(
    store: Store, policy: Policy, changed: list[Difference]
) -> tuple[dict[str, Blob | None], list[Finding], list[Skipped]]:
    """Look for secrets in everything before any of it is stored, keeping only ids in memory."""
    blobs: dict[str, Blob | None] = {}
    findings, skipped = [], []
    for done, one in enumerate(read_uncommitted(store, changed), 1):
        if isinstance(one, Skipped):
            skipped.append(one)
            continue
        path, head, _ = one.difference
        blobs[path] = one.stored and Blob(one.stored.mode, store.repo.objects.id_of("blob", one.stored.data))
        if one.stored:
            problems = secret.introduced(path, decode(one.stored.data), [decode(store.repo.trees.content(head) or b"")])
            findings += [found for problem in problems if (found := finding(policy, "secret", problem))]
        if store.progress and (done % 500 == 0 or done == len(changed) > 500):
            store.progress("Reading", done, len(changed))
    return blobs, findings, skipped


def _stored(store: Store, changed: list[Difference], blobs: Mapping[str, Blob | None]) -> list[Change]:
    objects, changes = store.repo.objects, []
    for one in read_uncommitted(store, [one for one in changed if one.path in blobs]):
        path = one.path if isinstance(one, Skipped) else one.difference.path
        blob = blobs[path]
        if not isinstance(one, Uncommitted) or (one.stored and objects.id_of("blob", one.stored.data)) != (
            blob and blob.oid
        ):
            raise Refused(f"{path} changed while it was being adopted", "pause the agent and run `gitmem init` again")
        if blob != one.difference.head:
            if one.stored:
                objects.add("blob", one.stored.data)
            changes.append(Change(path, one.difference.head, blob))
    return changes


def _would_leak(leaks: Sequence[Finding]) -> Refused:
    places = "".join(f"\n  {one.path}:{one.line or 1}: {one.message}" for one in leaks[:20])
    return Refused(
        f"adopting this folder would commit a secret, so nothing was changed:{places}",
        "take it out of the file; or list the file in .gitignore, which leaves it ungoverned; "
        "or, if it is no secret, add --allow secret --reason TEXT",
    )
