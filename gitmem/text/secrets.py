"""Find and mask credentials, offline.

Every note and all output pass through here, so each pattern waits behind a search for plain text, and
`re` compiles it only when that search hits.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gitmem.text.secret_patterns import TOKEN_FORMATS
from gitmem.text.secret_values import is_key, is_password


class Secret(NamedTuple):
    """A credential: what it is, and where its value lies in the text."""

    kind: str
    start: int
    end: int


_TOKEN_BYTES = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.:/+"
_TOKEN_MARKS = bytes(ord("x" if byte in _TOKEN_BYTES else " ") for byte in range(256))
_SHORTEST_TOKEN = b"x" * 20
# A token starts a word, or follows an escape such as `\n`, `%3D` or a terminal colour.
_TOKEN_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2})|(?<=[\[\d]\dm))"

_KEY_HEADER = r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
# Between a key's lines may stand quotes, escapes and the margin of a diff or a block quote.
_KEY_BODY = (
    r"(?s)(?:(?!-----).){0,200}?[A-Za-z0-9+/]{40,}+=*+"
    r"""(?:(?:[\s>"',#|-]|\\+[nr]){1,40}+[A-Za-z0-9+/]{16,}+=*+)*+"""
    r"(?:.{0,80}?-----END [A-Z0-9 ]{0,40}-----)?"
)
_URL_PASSWORD = r"://([^\s:/@]{0,100}+):([^\s/\"`<>]{1,200})@([\w.\[-]{1,100})"

_PASSWORD_LABELS = ("pass", "pwd", "密码", "密碼", "口令", "パスワード")
_KEY_LABELS = (
    "key",
    "token",
    "secret",
    "bearer",
    "authorization",
    "密钥",
    "秘钥",
    "私钥",
    "令牌",
    "金鑰",
    "トークン",
    "キー",
)
# The rest of the label, an aside such as "(prod)" or "for staging", the separator, and the value.
_LABELLED = r"""(?xi)
    (?P<suffix>word|phrase|code|wd)?(?:_[a-z0-9_]{1,20}+)?(?![a-z])
    (?:\\?["']\]?|[*`_]{1,3}+)?
    (?:[ ]?[(（][^\n()（）]{1,40}+[)）]|(?:[ ](?:for|of|to|on)(?:[ ](?!is[ ])[\w.@-]{1,40}+){1,3}+))?
    [*`]{0,3}+[^\S\n]{0,40}+
    (?P<separator>:=|=>|[:=：|→]|(?:is|was)(?:[ ]now)?:?[ ]|(?:set|changed|reset)[ ]to[ ]|[是为為は][:：]?
      |(?<=[^\x00-\x7f])|(?<=[ ])(?=`)|(?<=[^\x00-\x7f][ ])|(?<=bearer[ ])|(?<=--password[ ])|(?<=--token[ ]))
    (?:[*_]{2}(?=[\s`]))?[^\S\n]{0,40}+(?:\*\*)?(?:(?:basic|token|bot)[ ])?
    (?:\\?(?P<quote>["'`“「‘])(?P<quoted>[^\n"'`”」’]{1,1000}?)\\?["'`”」’]
      |["'`]?(?P<bare>(?:(?!\\[nr"]|&\w+=|\*\*(?![*\w]))[!#-&(-_a-{}~]){1,1000}+))
"""
_KEY_PREFIX = (
    r"(?:(?i:api|access|secret|private|app|auth|account|license|encryption|signing|master|admin|client"
    r"|subscription|role)[-_ ]?|[A-Z0-9]_(?=KEY))(?i:key)$"
)
# These name a public value, a document or a position in a list.
_PUBLIC_PREFIX = (
    r"(?i)(?:public|pub|publishable|anon|site|cache|idempotency|page|next|continuation|sync|doc|docx|document"
    r"|file|folder|node|obj|wiki|sheet|parent|image|(?:app)(?=.?token))[-_ ]?(?:key|token)$"
)
_LABEL_KINDS = {"key": "API key", "secret": "secret key", "bearer": "bearer token", "token": "access token"}


def find_secrets(text: str) -> list[Secret]:
    """The credentials in `text`, in order and without overlaps."""
    # One byte a character, so that offsets carry over.
    plain = text.encode("ascii", "replace")
    found = [*_private_keys(text), *_tokens(text, plain), *_url_passwords(text), *_labelled(text, plain)]
    secrets: list[Secret] = []
    for secret in sorted(found, key=lambda secret: secret.start):
        if secrets and secret.start < secrets[-1].end:
            secrets[-1] = secrets[-1]._replace(end=max(secret.end, secrets[-1].end))
        else:
            secrets.append(secret)
    return secrets


def mask(text: str) -> str:
    """Replace each credential by `[secret: KIND]`, keeping the number of lines."""
    secrets = find_secrets(text)
    if not secrets:
        return text
    pieces, done = [], 0
    for kind, start, end in secrets:
        pieces += text[done:start], f"[secret: {kind}]", "\n" * text.count("\n", start, end)
        done = end
    return "".join(pieces) + text[done:]


def _private_keys(text: str) -> Iterator[Secret]:
    if "PRIVATE KEY" in text:
        for header in re.finditer(_KEY_HEADER, text):
            if body := re.compile(_KEY_BODY).match(text, header.end()):
                yield Secret("private key", header.start(), body.end())


def _tokens(text: str, plain: bytes) -> Iterator[Secret]:
    words = " ".join(text[start:end] for start, end in _long_words(plain))
    for kind, clues, pattern in TOKEN_FORMATS if words else ():
        if any(map(words.__contains__, clues)):
            for match in re.finditer(_TOKEN_START + pattern, text, re.ASCII):
                group = match.lastindex or 0
                if is_key(match[group]):
                    yield Secret(kind, *match.span(group))


def _long_words(plain: bytes) -> Iterator[tuple[int, int]]:
    marks, end = plain.translate(_TOKEN_MARKS) + b" ", 0
    while (start := marks.find(_SHORTEST_TOKEN, end)) >= 0:
        end = marks.find(b" ", start)
        yield start, end


def _url_passwords(text: str) -> Iterator[Secret]:
    if "@" in text and "://" in text:
        for match in re.finditer(_URL_PASSWORD, text):
            if match[2] != match[1] and is_password(match[2], alone=True):
                yield Secret("password in a URL", *match.span(2))


def _labelled(text: str, plain: bytes) -> Iterator[Secret]:
    """Values that the text itself calls a password, key or token."""
    lower = plain.lower().decode()
    for label in _PASSWORD_LABELS + _KEY_LABELS:
        haystack, end = lower if label.isascii() else text, 0
        while (start := haystack.find(label, end)) >= 0:
            end = start + len(label)
            if match := re.compile(_LABELLED).match(text, end):
                yield from _labelled_value(label, text[max(0, start - 20) : end], match)


def _labelled_value(label: str, name: str, match: re.Match[str]) -> Iterator[Secret]:
    value = match["quoted"] or match["bare"].rstrip(".,;:)]}>")
    start = match.start("quoted" if match["quoted"] else "bare")
    if not value.isascii() or " " in value:
        return
    if label in _PASSWORD_LABELS:
        rest = match.string[match.end() : match.end() + 3].lstrip(" *")[:1]
        alone = match["separator"] in (":", "=", "：") and (bool(match["quoted"]) or rest in "\r\n")
        named = label != "pass" or match["suffix"] or name.lower().endswith("_pass")
        if named and is_password(value, alone=alone):
            yield Secret("password", start, start + len(value))
    elif is_key(value) and not re.search(_PUBLIC_PREFIX, name):
        if label != "key" or re.search(_KEY_PREFIX, name):
            yield Secret(_LABEL_KINDS.get(label, "credential"), start, start + len(value))
