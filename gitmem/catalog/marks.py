"""Marks: the numbers under which a file is indexed. Two files that share one may hold the same fact."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple
from zlib import crc32

from gitmem.text.entries import encode, parse
from gitmem.text.links import name_key
from gitmem.text.statements import Statement, fingerprint, sketch, statements, words

_COPY_WORDS = 8  # a body with fewer words is a stub, however many files have it
NEAR_COPY_WORDS = 30
_SKETCHED_CHARACTERS = 200_000


class Profile(NamedTuple):
    declared: str
    """The `name` in the front matter."""
    statements: Sequence[Statement]
    body: int | None
    sketch: Sequence[int]

    def marks(self) -> set[int]:
        marks = {one.key for one in self.statements} | {one.shape for one in self.statements}
        marks.update(self.near_copy_marks())
        if self.declared:
            marks.add(declared_mark(self.declared))
        if self.body is not None:
            marks.add(self.body)
        return marks

    def near_copy_marks(self) -> list[int]:
        # Near copies almost always share two of their four smallest hashes; other files almost never do.
        return list(map(hash, combinations(self.sketch[:4], 2)))


NO_FACTS = Profile("", (), None, ())


@lru_cache(maxsize=4)  # a file is tried on, then indexed
def profile(text: str, path: str) -> Profile:
    entries = parse(text, path)
    names = (entry.key.partition(": ")[2] for entry in entries if entry.name == "name" and entry.kind == "front")
    body = " ".join([entry.key for entry in entries if entry.kind != "front"])
    codes = tuple(map(crc32, words(body[:_SKETCHED_CHARACTERS])))
    return Profile(
        next(names, ""),
        list(statements(entries)),
        hash((codes, len(body) // _SKETCHED_CHARACTERS)) if len(codes) >= _COPY_WORDS else None,
        sketch(codes) if len(codes) >= NEAR_COPY_WORDS else (),
    )


def name_mark(path: str) -> int:
    return fingerprint([b"/", *encode(name_key(path)).split(b"/")])


def declared_mark(name: str) -> int:
    return fingerprint([b":", encode(name_key(name))])
