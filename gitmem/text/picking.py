"""Apply some of a comparison's edits and not the others."""

from collections.abc import Container

from gitmem.text.compare import Comparison
from gitmem.text.entries import Entry
from gitmem.text.outline import is_table_rule
from gitmem.text.threeway import Plan, Slot
from gitmem.text.weave import Side, weave


def apply_edits(found: Comparison, keep: Container[int], first: int) -> tuple[Plan, dict[int, Entry | str]]:
    """The entries that result, where the comparison's edits are numbered from `first`."""
    old, new = found.old.entries, found.new.entries
    ids = [found.alignment.origins.get(j, len(old) + j) for j in range(len(new))]
    kept = {i if i >= 0 else ids[j] for number, (i, j) in enumerate(found.edits, first) if number in keep}
    moved = {ids[j] for j in found.alignment.moved}
    added = {id_ for id_ in ids if id_ >= len(old)}
    ours = Side(found.old, list(range(len(old))), moved - kept)
    theirs = Side(found.new, ids, added | (moved & kept))
    was, now = dict(enumerate(old)), dict(zip(ids, new, strict=True))
    slots = {id_: Slot(was.get(id_), was.get(id_), now.get(id_)) for id_ in weave(found.old, ours, theirs)}
    chosen = {id_: slot.theirs if id_ in kept else slot.ours for id_, slot in slots.items()}
    for side, other in ((ours, now), (theirs, was)):
        _follow_content(side, other, chosen)
    return Plan(slots, ours, theirs), {id_: entry for id_, entry in chosen.items() if entry}


def _follow_content(side: Side, other: Container[int], chosen: dict[int, Entry | None]) -> None:
    """Structure makes no edit of its own, so it comes and goes with the entries that it serves."""
    entries, parents = side.tree.entries, side.tree.parents
    holding: set[int] = set()
    for index in reversed(range(len(entries))):
        entry, id_ = entries[index], side.ids[index]
        if index in holding and (entry.kind == "group" or is_table_rule(entry) or entry.kind == "row"):
            chosen[id_] = chosen[id_] or entry
        elif not entry.key and id_ not in other:
            served = index - 1 if is_table_rule(entry) or index + 1 == len(entries) else index + 1
            if entry.kind == "group" or (served >= 0 and side.ids[served] not in other):
                chosen[id_] = entry if entry.kind != "group" and chosen[side.ids[served]] else None
        if chosen[id_]:
            holding.add(parents[index])
