"""Turning edits made in the folder into proposals, and putting the committed text back."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from gitmem.errors import GitError, Refused
from gitmem.git.trees import Blob, Change
from gitmem.git.worktree import Worktree
from gitmem.records import Capture, Origin, Skipped
from gitmem.review.automatic import merge_by_policy
from gitmem.review.branches import keep_listing_current
from gitmem.review.disk import Disk, OnDisk
from gitmem.review.grouping import group
from gitmem.review.preview import folder_draft, preview_draft
from gitmem.review.propose import file_proposal
from gitmem.review.store import Store
from gitmem.review.uncommitted import Uncommitted, differences, read_uncommitted
from gitmem.review.writes import check_origin


def capture(
    store: Store,
    origin: Origin,
    base: str | None = None,
    only: Callable[[str], bool] | None = None,
    *,
    dry_run: bool = False,
) -> Capture:
    check_origin(origin)
    changed = [one for one in differences(store, store.policy) if only is None or only(one.path)]
    if not changed:
        return Capture([] if dry_run else merge_by_policy(store, []), [])
    repo = store.repo
    if operation := Worktree(repo).unfinished_operation():
        raise Refused(f"a Git {operation} is under way in the folder", "finish or abort it, then capture again")
    files, skipped = _takeable(store, list(read_uncommitted(store, changed)))
    head = repo.refs.get("HEAD") or store.approved
    seen = repo.resolve(base) if base else head
    changes = [_since(store, file.change(store), seen) if base else file.change(store) for file in files]
    drafts = [
        folder_draft(store, one, origin, seen) for one in group(store, [one for one in changes if one.old != one.new])
    ]
    if dry_run:
        return Capture([one for draft in drafts if (one := preview_draft(store, draft))], skipped)
    keep_listing_current(store)
    proposals = {}
    for done, draft in enumerate(drafts, 1):
        try:
            if proposal := file_proposal(store, draft, {}):
                proposals[proposal.id] = proposal
        except Refused as refusal:
            left = {write.path for write in draft.writes}
            skipped += [Skipped(path, f"cannot be proposed: {refusal.message}") for path in sorted(left)]
            files = [file for file in files if file.difference.path not in left]
        if store.progress and len(drafts) > 20:
            store.progress("Capturing", done, len(drafts))
    # Only now, with all text durable, is the folder touched.
    captured = {file.difference.path: blob.oid for file in files if (blob := _as_blob(store, file.found))}
    outcomes = merge_by_policy(store, list(proposals.values()), captured)
    merged = {path for one in outcomes if one.commit for path in one.paths}
    now = repo.refs.get("HEAD") or head
    # A file that has been committed meanwhile, by the policy or by the owner, must not get its old text back.
    landed = (
        merged | {one.path for one in repo.trees.diff(repo.tree_of(head), repo.tree_of(now))} if now != head else set()
    )
    return Capture(outcomes, [*skipped, *_put_back(store, [one for one in files if one.difference.path not in landed])])


def _takeable(store: Store, found: Sequence[Uncommitted | Skipped]) -> tuple[list[Uncommitted], list[Skipped]]:
    files, skipped = [], []
    for one in found:
        if isinstance(one, Skipped):
            skipped.append(one)
        elif one.difference.staged in (
            one.difference.head,
            one.change(store).new,
            _as_blob(store, one.found),
        ):
            files.append(one)
        else:
            reason = "has one text staged and another in the folder; `git add` or `git restore --staged` it"
            skipped.append(Skipped(one.difference.path, reason))
    return files, skipped


def _since(store: Store, change: Change, seen: str) -> Change:
    return change._replace(old=store.repo.trees.file(store.repo.tree_of(seen), change.path))


def _put_back(store: Store, files: Sequence[Uncommitted]) -> list[Skipped]:
    repo, worktree = store.repo, Worktree(store.repo)
    disk, skipped = Disk(worktree, repo.scratch_dir), []
    unstage = {
        one.difference.path: one.difference.head for one in files if one.difference.staged != one.difference.head
    }
    try:
        if unstage:
            with worktree.index_locked():
                worktree.stage(unstage)
    except GitError as error:
        skipped += [Skipped(path, f"is still staged: {error.message}") for path in unstage]
    for (path, head, _), found, _ in sorted(files, key=lambda one: one.difference.head is not None):
        wanted = head and OnDisk(head.mode, repo.objects.read(head.oid))
        if found != wanted and not disk.replace(path, found, wanted):
            skipped.append(Skipped(path, "changed meanwhile; the next capture takes it"))
    disk.sync()
    if files:
        with suppress(GitError), worktree.index_locked():
            worktree.stage(_converted(store, worktree, [one.difference.path for one in files if one.difference.head]))
    return skipped


def _converted(store: Store, worktree: Worktree, paths: Sequence[str]) -> dict[str, Blob | None]:
    """Index entries to make anew: Git noted a file's size with other line ends, and would count that as a change."""
    converted = worktree.line_end_rules(paths) if paths else {}
    if not converted:
        return {}
    tree = store.repo.tree_of(store.repo.refs.get("HEAD"))
    staged = {change.path for change in worktree.staged(tree)}
    return {path: store.repo.trees.file(tree, path) for path in converted if path not in staged}


def _as_blob(store: Store, found: OnDisk | None) -> Blob | None:
    return found and Blob(found.mode, store.repo.objects.id_of("blob", found.data))
