"""Merging logs and state, which by policy need no reviewer."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from gitmem.errors import GitmemError
from gitmem.records import Proposal
from gitmem.review import journal
from gitmem.review.branches import load_branches, open_among
from gitmem.review.store import Store


def is_due(proposal: Proposal) -> bool:
    return proposal.review == "policy" and proposal.state == "ready" and bool(proposal.tip)


def merge_by_policy(
    store: Store, proposals: Sequence[Proposal], captured: Mapping[str, str] | None = None
) -> list[Proposal]:
    """Merge those that are due, after any that had to wait. One that cannot be merged now stays open, and says why."""
    due = list(filter(is_due, proposals))
    delayed = _delayed(store, due)
    tips = delayed | {one.id: one.tip or "" for one in due}
    if not tips:
        return list(proposals)
    from gitmem.review.approve import merge_due

    # One that had to wait is not its agent's last word, so it must leave later writes alone.
    older = {name: store.catalog.pending.older_than(name) for name in delayed}
    try:
        outcomes = {one.id: one for one in merge_due(store, tips, captured)}
    except GitmemError as error:
        if journal.unfinished(store.repo):
            raise  # the merge was made, and nothing may touch the folder until it is finished
        outcomes = {one.id: one._replace(problem=error.message, hint=error.hint) for one in due}
    for one in outcomes.values():
        store.catalog.pending.set_delayed(one.id, is_due(one))
        if one.commit and one.tier == "state":
            others = older[one.id] if one.id in older else store.catalog.pending.concerning(one.agent, one.paths)
            _withdraw_older_state(store, one, others)
    return [outcomes.get(one.id, one) for one in proposals]


def _delayed(store: Store, due: Sequence[Proposal]) -> dict[str, str]:
    """They go first, to keep a log in order. State that has been written again since does not go at all."""
    waiting = store.catalog.pending.delayed()
    rewritten = {path for one in due for path in one.paths if store.policy.tier(path) == "state"}
    latest = []
    for name, paths in reversed(waiting.items()):
        if rewritten.isdisjoint(paths):
            latest.append(name)
            rewritten.update(path for path in paths if store.policy.tier(path) == "state")
    return open_among(store, latest[::-1])


def _withdraw_older_state(store: Store, merged: Proposal, older: Sequence[str]) -> None:
    """State that was held back must not come back over the agent's newer state."""
    from gitmem.review.decide import withdraw

    for branch in load_branches(store, open_among(store, older)):
        if {change.path for change in branch.changes} <= set(merged.paths):
            with suppress(GitmemError):
                withdraw(store, branch.id, merged.agent)
