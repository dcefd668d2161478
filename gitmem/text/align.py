"""Work out which entry of one version became which entry of another."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from gitmem.text.entries import Entry
from gitmem.text.likeness import Neighbours, features, overlap
from gitmem.text.narrow import NeedsWhole, require_absent, stand_ins
from gitmem.text.outline import Outline, token

Gap = tuple[list[int], list[int]]

# The least similarity of a changed entry: in its old place, and anywhere else.
_IN_PLACE, _ELSEWHERE = 0.45, 0.7
# The longest runs that are matched exactly, or compared all with all.
_EXACT_RUN, _SMALL_GAP = 2000, 12
_LABEL = r"[*_]{0,2}([^\W\d][^:：]{0,40}?)[*_]{0,2}(?::[*_]{0,2} |：).{1,80}"


class Alignment(NamedTuple):
    """`origins` maps new entries to old ones; `moved` holds those new entries that are out of order."""

    origins: dict[int, int]
    moved: set[int]


def family(entry: Entry) -> str:
    """Only entries of one family can be versions of each other."""
    return entry.name or ("prose" if entry.kind in ("item", "paragraph") else entry.kind)


def is_named(entry: Entry) -> bool:
    return bool(entry.name) and not entry.name.endswith("[]")


def label(entry: Entry) -> str | None:
    """The "status" of a short line such as "**Status:** open"."""
    has_colon = ":" in entry.key or "：" in entry.key
    found = has_colon and family(entry) == "prose" and re.fullmatch(_LABEL, entry.key)
    return found[1].casefold() if found else None


def gaps(found: Alignment, old_size: int, new_size: int) -> Iterator[Gap]:
    """The unpaired entries of both versions between each two that stayed in place."""
    taken = set(found.origins.values())
    steady = sorted((i, j) for j, i in found.origins.items() if j not in found.moved)
    for (i, j), (next_i, next_j) in pairwise([(-1, -1), *steady, (old_size, new_size)]):
        if next_i > i + 1 and next_j > j + 1:
            olds = [index for index in range(i + 1, next_i) if index not in taken]
            news = [index for index in range(j + 1, next_j) if index not in found.origins]
            if olds and news:
                yield olds, news


def align(old: Outline, new: Outline) -> Alignment:
    """Pair by ever weaker evidence. Equal text under the same parent comes first, similar text last."""
    if not (old.entries and new.entries):
        return Alignment({}, set())
    pairing = _Pairing(old, new)
    for step in (
        pairing.same_ends,
        pairing.same_names,
        pairing.same_places,
        pairing.same_labels,
        pairing.same_text,
        pairing.similar_text,
        pairing.renamed_headings,
    ):
        if pairing.olds and pairing.news:
            step()
    found = pairing.alignment()
    if pairing.omitted:
        pairing.confirm(found)
    return found


def common_order(a: Sequence[Hashable], b: Sequence[Hashable]) -> Iterator[tuple[int, int]]:
    """Index pairs of a long common subsequence: the longest, unless the runs are huge."""
    head, tail = _equal_ends(a, b)
    yield from zip(range(head), range(head), strict=True)
    yield from ((head + i, head + j) for i, j in _common_middle(a[head : len(a) - tail], b[head : len(b) - tail]))
    yield from zip(range(len(a) - tail, len(a)), range(len(b) - tail, len(b)), strict=True)


def _equal_ends(a: Sequence[Hashable], b: Sequence[Hashable]) -> tuple[int, int]:
    size = min(len(a), len(b))
    head = next((k for k in range(size) if a[k] != b[k]), size)
    return head, next((k for k in range(size - head) if a[~k] != b[~k]), size - head)


def _common_middle(a: Sequence[Hashable], b: Sequence[Hashable]) -> Iterator[tuple[int, int]]:
    shared = {item: number for number, item in enumerate(set(a).intersection(b))}
    left = [i for i, item in enumerate(a) if item in shared]
    right = [j for j, item in enumerate(b) if item in shared]
    x, y = [shared[a[i]] for i in left], [shared[b[j]] for j in right]
    if x[: len(y)] == y[: len(x)]:
        yield from zip(left, right, strict=False)
        return
    from rapidfuzz.distance import LCSseq

    i = j = 0
    while i < len(x) and j < len(y):
        # Windows keep the cost linear; their second halves are matched again with more in view.
        last = max(len(x) - i, len(y) - j) <= _EXACT_RUN
        editops = LCSseq.editops(x[i : i + _EXACT_RUN], y[j : j + _EXACT_RUN])
        pairs = [(i + m.a + k, j + m.b + k) for m in editops.as_matching_blocks() for k in range(m.size)]
        pairs = pairs if last else pairs[: max(_EXACT_RUN // 20, len(pairs) // 2)]
        yield from ((left[p], right[q]) for p, q in pairs)
        if last:
            return
        i, j = (pairs[-1][0] + 1, pairs[-1][1] + 1) if pairs else (i + _EXACT_RUN, j + _EXACT_RUN)


def _weights(tree: Outline) -> list[int]:
    """A parent outweighs its children, so that entries move between headings and not the reverse."""
    sizes = [1] * (len(tree.entries) + 1)
    for index in reversed(range(len(tree.entries))):
        sizes[tree.parents[index]] += sizes[index]
    return [size + (entry.kind == "heading") for size, entry in zip(sizes, tree.entries, strict=False)]


def _heaviest_rise(pairs: list[tuple[int, int]], old: list[int], new: list[int]) -> set[int]:
    """Of (new, old) pairs in order, the new indexes of the heaviest chain in which old rises too."""
    ends, totals, lasts = [-1], [0], [-1]
    before: dict[int, int] = {}
    for j, i in pairs:
        at = bisect_left(ends, i)
        total = totals[at - 1] + old[i] + new[j]
        before[j] = lasts[at - 1]
        stop = bisect_left(totals, total + 1, at)
        ends[at:stop], totals[at:stop], lasts[at:stop] = [i], [total], [j]
    chain = set()
    j = lasts[-1]
    while j >= 0:
        chain.add(j)
        j = before[j]
    return chain


def _places(tree: Outline, numbers: dict[tuple[int, str], int]) -> list[int]:
    """A number for each entry's text together with the text of all that it stands under."""
    places = [-1] * (len(tree.entries) + 1)
    for index, (entry, parent) in enumerate(zip(tree.entries, tree.parents, strict=True)):
        places[index] = numbers.setdefault((places[parent], entry.key or token(entry)), len(numbers))
    return places


def _unique(marks: Iterable[tuple[Hashable, int]]) -> dict[Hashable, int]:
    found: dict[Hashable, int] = {}
    for mark, index in marks:
        found[mark] = -1 if mark in found else index
    return {mark: index for mark, index in found.items() if index >= 0}


def _without_digits(entry: Entry) -> str:
    return re.sub(r"\d+", "", entry.key)


class _Pairing:
    def __init__(self, old: Outline, new: Outline) -> None:
        self.old, self.new = old, new
        self.omitted = stand_ins(old.entries)
        numbers: dict[tuple[int, str], int] = {}
        self.old_places, self.new_places = _places(old, numbers), _places(new, numbers)
        self.origins: dict[int, int] = {}
        # The unpaired entries; dicts keep them in order.
        self.olds = dict.fromkeys(range(len(old.entries)))
        self.news = dict.fromkeys(range(len(new.entries)))

    def alignment(self) -> Alignment:
        pairs = sorted(self.origins.items())
        order = [i for _, i in pairs]
        if order == sorted(order):
            return Alignment(self.origins, set())
        steady = _heaviest_rise(pairs, _weights(self.old), _weights(self.new))
        return Alignment(self.origins, self.origins.keys() - steady)

    def confirm(self, found: Alignment) -> None:
        """That each omitted entry would have paired with itself, and with nothing else."""
        old, new = self.old.entries, self.new.entries
        head, tail = _equal_ends(self.old_places[:-1], self.new_places[:-1])
        olds, news = range(head, len(old) - tail), range(head, len(new) - tail)
        edges = [
            *old[head : head + 1],
            *new[head : head + 1],
            *(old[i] for i in olds[-1:]),
            *(new[j] for j in news[-1:]),
        ]
        # What counts as moved hangs on the weight of all that stays; and equal ends may reach into a stand-in.
        if found.moved or stand_ins(edges):
            raise NeedsWhole
        steady = {j: i for j in news if (i := found.origins.get(j, -1)) >= 0}
        steady = {j: i for j, i in steady.items() if self.old_places[i] == self.new_places[j]}
        taken = set(steady.values())
        loose = [old[i] for i in olds if i not in taken] + [new[j] for j in news if j not in steady]
        if stand_ins(loose):
            raise NeedsWhole
        require_absent(stand_ins(old[i] for i in olds), (entry.key for entry in loose))

    def same_ends(self) -> None:
        a, b = self.old_places[:-1], self.new_places[:-1]
        head, tail = _equal_ends(a, b)
        self.origins.update(zip(range(head), range(head), strict=True))
        self.origins.update(zip(range(len(b) - tail, len(b)), range(len(a) - tail, len(a)), strict=True))
        self.olds = dict.fromkeys(range(head, len(a) - tail))
        self.news = dict.fromkeys(range(head, len(b) - tail))

    def same_names(self) -> None:
        self._in_turn(lambda entry, _: is_named(entry) and entry.name)

    def same_places(self) -> None:
        olds = _unique((self.old_places[i], i) for i in self.olds)
        news = _unique((self.new_places[j], j) for j in self.news)
        self._pair([(olds[place], j) for place, j in news.items() if place in olds])
        self._in_order(lambda _, place: place)

    def same_labels(self) -> None:
        """Pair "Status: open" with "Status: done", even if "Status: open" now stands somewhere else."""
        olds = self._labels(self.old, self.old_places, self.olds)
        news = self._labels(self.new, self.new_places, self.news) if olds else {}
        pairs = [(olds[mark], j) for mark, j in news.items() if mark in olds]
        require_absent(self.omitted, (label(self.old.entries[i]) or "" for i, _ in pairs))
        self._pair(pairs)

    def same_text(self) -> None:
        self._in_order(lambda entry, _: token(entry))
        self._in_turn(lambda entry, place: entry.key and str(place))
        self._in_turn(lambda entry, _: entry.key)

    def similar_text(self) -> None:
        old, new = self.old.entries, self.new.entries
        olds = {i: features(old[i].key) for i in self.olds if old[i].key and not is_named(old[i])}
        news = {j: features(new[j].key) for j in self.news if new[j].key and not is_named(new[j])}
        near, gap_of_old, gap_of_new = self._nearby()
        neighbours = Neighbours(olds)
        scored = []
        for j, stems in news.items():
            for i in {*near.get(j, ()), *neighbours.of(stems)}:
                if i in olds and (score := overlap(olds[i], stems)) >= _IN_PLACE:
                    in_place = gap_of_old.get(i, -1) == gap_of_new.get(j)
                    if (in_place or score >= _ELSEWHERE) and family(old[i]) == family(new[j]):
                        scored.append((-score - 0.1 * in_place, i, j, in_place))
        series = Counter(map(_without_digits, old)) if not all(pair[3] for pair in scored) else Counter()
        for _, i, j, in_place in sorted(scored):
            # In a numbered series, a line dropped here and another added there are two lines.
            if in_place or (shape := _without_digits(old[i])) != _without_digits(new[j]) or series[shape] < 2:
                self._pair([(i, j)])

    def renamed_headings(self) -> None:
        old, new = self.old.entries, self.new.entries
        for j in [j for j in self.news if new[j].kind == "heading" and j + 1 in self.origins]:
            i = self.origins[j + 1] - 1
            if i in self.olds and self.old.parents[i + 1] == i and self.new.parents[j + 1] == j:
                same_level = old[i].kind == "heading" and self.old.ranks[i] == self.new.ranks[j]
                self._pair([(i, j)] if same_level else [])

    def _pair(self, pairs: Iterable[tuple[int, int]]) -> None:
        for i, j in pairs:
            if i in self.olds and j in self.news:
                self.origins[j] = i
                del self.olds[i], self.news[j]

    def _gaps(self) -> list[Gap]:
        return list(gaps(self.alignment(), len(self.old.entries), len(self.new.entries)))

    def _in_order(self, mark: Callable[[Entry, int], Hashable]) -> None:
        a = {i: mark(self.old.entries[i], self.old_places[i]) for i in self.olds}
        b = {j: mark(self.new.entries[j], self.new_places[j]) for j in self.news}
        if set(a.values()).isdisjoint(b.values()):
            return
        for olds, news in self._gaps():
            common = common_order([a[i] for i in olds], [b[j] for j in news])
            self._pair((olds[p], news[q]) for p, q in common)

    def _in_turn(self, mark: Callable[[Entry, int], Hashable]) -> None:
        """Pair the first with the first and the second with the second of those with one true mark."""
        waiting: dict[Hashable, list[int]] = {}
        for i in reversed(self.olds):
            if found := mark(self.old.entries[i], self.old_places[i]):
                waiting.setdefault(found, []).append(i)
        for j in list(self.news) if waiting else ():
            if queue := waiting.get(mark(self.new.entries[j], self.new_places[j])):
                self._pair([(queue.pop(), j)])

    def _labels(self, tree: Outline, places: list[int], unpaired: dict[int, None]) -> dict[Hashable, int]:
        parents = {tree.parents[k] for k in unpaired if label(tree.entries[k])}
        return _unique(
            ((places[parent], found), k)
            for k, parent in enumerate(tree.parents if parents else ())
            if parent in parents and (found := label(tree.entries[k]))
        )

    def _nearby(self) -> tuple[dict[int, list[int]], dict[int, int], dict[int, int]]:
        """For each new entry the old ones at about its position, and the gap that each entry is in."""
        near: dict[int, list[int]] = {}
        gap_of_old: dict[int, int] = {}
        gap_of_new: dict[int, int] = {}
        for number, (olds, news) in enumerate(self._gaps()):
            gap_of_old.update(dict.fromkeys(olds, number))
            gap_of_new.update(dict.fromkeys(news, number))
            for k, j in enumerate(news):
                from_end = max(0, k + len(olds) - len(news))
                few = len(olds) <= _SMALL_GAP
                near[j] = olds if few else olds[max(0, k - 1) : k + 2] + olds[from_end : from_end + 1]
        return near, gap_of_old, gap_of_new
