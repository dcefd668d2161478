"""Differences inside one entry: its words, and the values among them."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Literal

from gitmem.text.align import common_order
from gitmem.text.entries import canonical
from gitmem.text.likeness import LETTER
from gitmem.text.wrapping import unwrap

Segment = tuple[Literal["same", "removed", "added"], str]

# A word keeps its inner punctuation, so that an amount, date, address or link is one token.
_INNER = r"(?:[-_.:/@'’?=&%#~+]{1,3}|(?<=\d),(?=\d))"
_TOKEN = rf"(?:(?<!\w)[-+]|[$€£¥₹@#]){{0,2}}{LETTER}+(?:{_INNER}{LETTER}+)*%?|\S"
_VALUE = (
    r"(?i).*(?:\d|\w[.@]\w\w|/[^/]*/).*|@\w+|true|false|enabled|disabled|allowed|forbidden"
    r"|min(?:imum)?|max(?:imum)?|(?:mon|tues|wednes|thurs|fri|satur|sun)days?"
    r"|january|february|march|april|june|july|august|(?:septem|octo|novem|decem)ber"
    r"|zero|two|three|four|five|six|seven|eight|nine|ten|twelve|once|twice|hundred|thousand|[mb]illion"
    r"|(?:second|minute|hour|day|week|month|year)s?|hourly|daily|weekly|monthly|yearly"
    r"|[ap]m|[kmgt]b|ms|usd|eur|gbp|[<>≤≥二两三四五六七八九十百千万]"
)
_NEGATION = r"(?i)not?|never|cannot|without|\w+n['’]t|[不没未勿禁]"
# Everyday words, which are values only where one takes the place of another.
_SWITCH = r"on|off|one|yes|before|after|must|may|should|above|below|more|less"
_SHORT = 3


def entry_diff(old: str, new: str) -> list[Segment]:
    """A change to show. It goes by line for code, where lines and spaces count, and wherever words show nothing."""
    if not any(text.lstrip().startswith(("```", "~~~")) for text in (old, new)):
        segments = word_diff(old, new)
        if any(kind != "same" for kind, _ in segments):
            return segments
    a, b = canonical(old).split("\n"), canonical(new).split("\n")
    lines: list[Segment] = []
    last_i = last_j = -1
    for i, j in [*common_order(a, b), (len(a), len(b))]:
        lines += [("removed", line) for line in a[last_i + 1 : i]]
        lines += [("added", line) for line in b[last_j + 1 : j]]
        lines += [("same", line) for line in b[j : j + 1]]
        last_i, last_j = i, j
    segments = []
    for kind, run in groupby(lines, itemgetter(0)):
        segments += [(kind, "\n".join(line for _, line in run)), ("same", "\n")]
    return segments[:-1]


def word_diff(old: str, new: str) -> list[Segment]:
    """The change word by word, or by character in Chinese and Japanese. Wrapping makes no difference."""
    old, new = unwrap(canonical(old)), unwrap(canonical(new))
    segments: list[Segment] = []
    at = 0
    for was, now, start in _hunks(old, new):
        lead = int(was[:1] == now[:1] == " ")
        trail = int(was[lead:][-1:] == now[lead:][-1:] == " ")
        segments += [
            ("same", new[at : start + lead]),
            ("removed", was[lead : len(was) - trail]),
            ("added", now[lead : len(now) - trail]),
        ]
        at = start + len(now) - trail
    segments.append(("same", new[at:]))
    return [segment for segment in segments if segment[1]]


def changed_values(old: str, new: str) -> Iterator[tuple[str, str]]:
    """Each number, date, amount, address or negation that differs, with "" where a negation came or went."""
    hunks = [(_terms(was), _terms(now), start) for was, now, start in _hunks(old, new)]
    signs = [Counter(_sign(term) for term in _terms(text)) for text in (old, new)]
    flipped = any(signs[0][sign] != signs[1][sign] for sign in ("never", "always"))
    for was, now, start in hunks:
        a, b = ([term for term in terms if _sign(term)] for terms in (was, now))
        # A "not" inside a whole new clause belongs to that clause, and reverses nothing.
        reverses = max(len(was), len(now)) <= _SHORT or not start
        if flipped and reverses and list(map(_sign, a)) != list(map(_sign, b)):
            yield " ".join(a), " ".join(b)
        yield from _replaced_values([t for t in was if not _sign(t)], [t for t in now if not _sign(t)])


def _sign(term: str) -> str:
    return "always" if term.casefold() == "always" else "never" if re.fullmatch(_NEGATION, term) else ""


def _replaced_values(was: list[str], now: list[str]) -> Iterator[tuple[str, str]]:
    pattern = f"{_VALUE}|{_SWITCH}" if len(was) == len(now) == 1 else _VALUE
    a, b = ([term for term in terms if re.fullmatch(pattern, term)] for terms in (was, now))
    short = 0 < len(was) <= _SHORT and 0 < len(now) <= _SHORT
    if len(a) == len(b):
        for x, y in zip(a, b, strict=True):
            if x.casefold() != y.casefold() and (short or _has_digit(x) == _has_digit(y)):
                yield x, y
    elif short and any(re.fullmatch(_VALUE, term) for term in a + b):
        yield " ".join(was), " ".join(now)
    elif len(a) == 1 and (numbers := list(filter(_has_digit, b))) and _has_digit(a[0]):
        yield a[0], numbers[0]


def _has_digit(term: str) -> bool:
    return any(map(str.isdigit, term))


def _terms(text: str) -> list[str]:
    return [term for term in re.findall(_TOKEN, text) if len(term) > 1 or term.isalnum() or term in "<>≤≥"]


def _hunks(old: str, new: str) -> Iterator[tuple[str, str, int]]:
    """The old and new text between each two common tokens, where it differs, and its offset in `new`."""
    a, b = list(re.finditer(_TOKEN, old)), list(re.finditer(_TOKEN, new))
    last_i = last_j = -1
    for i, j in [*common_order([t[0] for t in a], [t[0] for t in b]), (len(a), len(b))]:
        if i > last_i + 1 or j > last_j + 1:
            start = b[last_j].end() if last_j >= 0 else 0
            was = old[a[last_i].end() if last_i >= 0 else 0 : a[i].start() if i < len(a) else None]
            yield was, new[start : b[j].start() if j < len(b) else None], start
        last_i, last_j = i, j
