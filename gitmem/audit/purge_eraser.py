"""Finding a text in the forms in which it gets written, and putting a marker in its place."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from unicodedata import normalize

from gitmem.text.entries import decode, encode

SHORTEST_TEXT = 4
_GAP = r"(?:\s|(?<=\n)>)++"  # a wrapped line may go on in a quotation
_SLUG_WIDTH, _SUBJECT_WIDTH = 32, 100
_ID = re.compile(r"\b[0-9a-f]{32,40}\b")
# An earlier purge names old commits on purpose.
_LIVE_ID = re.compile(rf"(?<!Replaced: )(?<!Old-tip: )(?<!Old-reviews: )(?<!Became: ){_ID.pattern}")
_TIME = re.compile(r"(> \d{1,12} [-+]\d{4})")
_CHANCE_MATCH = 20  # characters; a shorter match within an id is chance


class Eraser:
    """`paths` are files, or folders, that go altogether."""

    def __init__(self, texts: Sequence[str], paths: Sequence[str], marker: str) -> None:
        self.texts, self.paths, self.marker = texts, paths, marker
        forms = sorted({form for text in texts for form in _forms(text)}, key=lambda form: (-len(form), form))
        self._pattern = re.compile("|".join(forms) or "(?!)", re.IGNORECASE)
        self._dropped = {normalize("NFC", path) for path in paths}

    def finds(self, text: str) -> bool:
        return bool(self.texts and self._pattern.search(text))

    def drops(self, path: str) -> bool:
        parts = normalize("NFC", path).split("/") if self._dropped else []
        return any("/".join(parts[: depth + 1]) in self._dropped for depth in range(len(parts)))

    def text(self, text: str) -> str:
        return self._pattern.sub(self.marker, text) if self.texts else text

    def name(self, path: str) -> str | None:
        """A file's path afterwards; None if it goes."""
        return None if self.drops(path) else self.text(path)

    def data(self, data: bytes) -> bytes:
        if not self.texts:
            return data
        if b"\0" not in data:
            return encode(self.text(decode(data)))
        # A binary file, or one in UTF-16, keeps its length and so its structure.
        data = encode(self._pattern.sub(lambda found: "X" * len(encode(found[0])), decode(data)))
        for text in self.texts:
            for codec in ("utf-16-le", "utf-16-be"):
                wide = text.encode(codec, "replace")
                data = data.replace(wide, "X".encode(codec) * (len(wide) // 2))
        return data

    def message(self, message: str, ids: Mapping[str, str]) -> str:
        """Git's own text: the ids in it are renamed, and survive a text that happens to be a part of one."""
        if self.finds(message):
            spans = [found.span() for found in _ID.finditer(message)]

            def erase(found: re.Match[str]) -> str:
                inside = any(start <= found.start() and found.end() <= end for start, end in spans)
                return found[0] if inside and len(found[0]) < _CHANCE_MATCH else self.marker

            message = self._pattern.sub(erase, message)
        if "…" in message:
            message = re.sub("(?m)^.*…$", self._without_cut_text, message)
        return _LIVE_ID.sub(lambda found: ids.get(found[0], found[0]), message)

    def logged(self, text: str, ids: Mapping[str, str]) -> str:
        """A raw commit, tag or reflog: as `message`, with its times left alone."""
        parts = _TIME.split(text)
        parts[::2] = [self.message(part, ids) for part in parts[::2]]
        return "".join(parts)

    def _without_cut_text(self, line: re.Match[str]) -> str:
        """A long subject is cut short, perhaps in the middle of the text."""
        kept = line[0][:-1]
        for text in self.texts:
            for size in range(min(len(text), len(kept), _SUBJECT_WIDTH), SHORTEST_TEXT - 1, -1):
                if kept[-size:].lower() == text[:size].lower():
                    return f"{kept[:-size]}{self.marker}…"
        return line[0]


def named_ids(message: str) -> list[str]:
    return _LIVE_ID.findall(message)


def _forms(text: str) -> Iterator[str]:
    for form in (text, normalize("NFC", text), normalize("NFD", text)):
        for written in (form, json.dumps(form)[1:-1], json.dumps(form, ensure_ascii=False)[1:-1]):
            yield _GAP.join(map(re.escape, written.split()))
    # File names join words with a dash or an underscore, and a proposal's id cuts such a name short.
    words = re.findall(r"[^\W_]+", normalize("NFKC", text))
    slug = "-".join(words)
    if len(words) > 1 and len(slug) > SHORTEST_TEXT:
        yield "[-_]".join(words)
    if len(slug) > _SLUG_WIDTH:
        yield re.escape(slug[:_SLUG_WIDTH].rstrip("-")) + r"(?=-[0-9a-f]{6}\b)"
