"""Whether a second write plainly says again what the first said. In doubt it does not."""

import re

from gitmem.text.likeness import words

_FILLER = r"an?|the|is|are|be|was|has|have|its?|s|that|which|please|really|very|also|just|now|的|了|是"
# What stands before or after a number that measures something, rather than naming it.
_BEFORE = (
    r"(?:[:：=$€£¥~≈是为]|\b(?:is|are|at|to|of|on|by|under|over|within|after|every|about|now|costs?"
    r"|port|limit|timeout|version|price|budget|max|maximum|minimum))[* ]*\Z"
)
_AFTER = (
    r" ?(?:[%天元秒岁]|分钟|小时|(?:ms|s|sec|second|min|minute|h|hour|day|week|month|year|[kmgt]b|am|pm"
    r"|dollar|euro|usd|eur|percent|time|retrie|request|business day|working day)s?\b)"
)
_VALUE = r"(\d+(?:[-.,:/]\d+)*|\b(?:mon|tues|wednes|thurs|fri|satur|sun)day)"
_EVENT = r"\W*(?:\d|(?:\w+[^\We]ed|met|paid|sent|ran|got|did|spent|took|bought|sold|wrote)\b)"
_LONGEST = 2000


def restates(older: str, newer: str) -> bool:
    """True for the same words, the same words and a few more, or one corrected value."""
    if max(len(older), len(newer)) > _LONGEST:
        return False
    return _reworded(older, newer) or _corrected(older.casefold(), newer.casefold())


def _content(text: str) -> list[str]:
    found = words(text.replace("++", "pp").replace("#", "sharp "))
    # A last word is never filler: "plan A" is not "plan".
    return [word.removesuffix("s") for word in found[:-1] if not re.fullmatch(_FILLER, word)] + found[-1:]


def _reworded(older: str, newer: str) -> bool:
    was, now = _content(older), _content(newer)
    rest = iter(now)
    return len(was) >= 3 and was[:2] == now[:2] and len(now) <= 2 * len(was) and all(w in rest for w in was)


def _corrected(older: str, newer: str) -> bool:
    was, now = re.split(_VALUE, older.rstrip(".。")), re.split(_VALUE, newer.rstrip(".。"))
    if len(was) != len(now) or re.match(_EVENT, older):
        return False
    differing = [k for k in range(len(was)) if was[k] != now[k]]
    if len(differing) != 1 or differing[0] % 2 == 0:
        return False
    before, after = "".join(was[: differing[0]]), was[differing[0] + 1]
    return bool(words(before)) and bool(re.search(_BEFORE, before[-30:]) or re.match(_AFTER, after))
