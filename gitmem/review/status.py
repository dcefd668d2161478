"""What needs the owner's attention in a workspace."""

from gitmem.records import Status
from gitmem.review import hooks
from gitmem.review.held import held_files
from gitmem.review.queue import open_proposals
from gitmem.review.store import Store
from gitmem.review.uncommitted import differences


def status(store: Store) -> Status:
    repo, policy = store.repo, store.policy
    current = repo.refs.branch_of()
    return Status(
        root=repo.root,
        layout=policy.layout,
        branch=store.branch,
        current_branch=current,
        proposals=open_proposals(store),
        uncaptured=[difference.path for difference in differences(store, policy)],
        behind=_behind(store) if current != store.branch else [],
        held=held_files(store),
        hook_advice=None if repo.bare else hooks.advice(repo),
    )


def _behind(store: Store) -> list[str]:
    repo = store.repo
    head = repo.refs.get("HEAD")
    fork = repo.tree_of(head and repo.merge_base(head, store.approved))
    return [
        path
        for path, _, new in repo.trees.diff(fork, store.tree)
        if store.policy.is_memory(path) and repo.trees.file(repo.tree_of(head), path) != new
    ]
