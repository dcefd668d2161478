"""Differences inside one entry: its words, and the values among them."""

import re
from collections.abc import Iterator
from typing import Literal

from gitmem.text.align import common_order
from gitmem.text.entries import canonical
from gitmem.text.likeness import LETTER
from gitmem.text.wrapping import unwrap

Segment = tuple[Literal["same", "removed", "added"], str]

# A word keeps its inner punctuation, so that an amount, date, address or link is one token.
_TOKEN = rf"(?:(?<!\w)[-+]|[$€£¥₹@#]){{0,2}}{LETTER}+(?:[-_.,:/@'’?=&%#~+]{{1,3}}{LETTER}+)*%?|\S"
_VALUE = (
    r"(?i).*(?:\d|\w[./@]\w\w).*|@\w+|true|false|yes|on|off|enabled|disabled|allowed|forbidden"
    r"|before|after|min(?:imum)?|max(?:imum)?|(?:mon|tues|wednes|thurs|fri|satur|sun)days?"
    r"|january|february|march|april|june|july|august|(?:septem|octo|novem|decem)ber"
    r"|zero|one|two|three|four|five|six|seven|eight|nine|ten|twelve|once|twice|hundred|thousand|[mb]illion"
    r"|(?:second|minute|hour|day|week|month|year)s?|hourly|daily|weekly|monthly|yearly"
    r"|[ap]m|[kmgt]b|ms|usd|eur|gbp|[<>≤≥二两三四五六七八九十百千万]"
)
_NEGATION = r"(?i)not?|never|always|cannot|without|\w+n['’]t|[不没未勿禁]"
_PREPOSITIONS = frozenset({"on", "off", "one", "before", "after"})
_SHORT = 3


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
    hunks = [(_terms(was), _terms(now)) for was, now, _ in _hunks(old, new)]
    negations = [sum(bool(re.fullmatch(_NEGATION, t)) for hunk in hunks for t in hunk[k]) for k in (0, 1)]
    for was, now in hunks:
        if list(map(str.casefold, was)) == list(map(str.casefold, now)):
            continue
        a, b = ([term for term in terms if re.fullmatch(_NEGATION, term)] for terms in (was, now))
        if (a or b) and (negations[0] != negations[1] or ("always" in map(str.casefold, a + b) and a != b)):
            yield " ".join(a), " ".join(b)
        elif not (a or b) or len(was) + len(now) > len(a) + len(b):
            yield from _replaced_values(was, now)


def _replaced_values(was: list[str], now: list[str]) -> Iterator[tuple[str, str]]:
    a, b = ([term for term in terms if re.fullmatch(_VALUE, term)] for terms in (was, now))
    if 0 < len(was) <= _SHORT >= len(now) > 0:
        if (a and b) or not _PREPOSITIONS.issuperset(map(str.casefold, a + b)):
            yield " ".join(was), " ".join(now)
        return
    a, b = ([term for term in terms if term.casefold() not in _PREPOSITIONS] for terms in (a, b))
    if len(a) == len(b):
        yield from ((x, y) for x, y in zip(a, b, strict=True) if x.casefold() != y.casefold())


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
