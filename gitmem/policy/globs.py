"""Path patterns, as in Git's glob pathspecs but blind to case."""

import re
from collections.abc import Sequence
from functools import cached_property

_PIECE = re.compile(r"\*\*/|\*+|\?|\[[\w.-]+\]|.", re.DOTALL)
_DATE = "[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]"
_WILDCARDS = {"**/": "(?:[^/]+/)*", "**": ".*", "*": "[^/]*", "?": "[^/]"}


class Globs:
    """`*` and `?` stay within a folder, `**` crosses folders, `name/` is all below it, `{date}` is YYYY-MM-DD."""

    def __init__(self, patterns: Sequence[str] = (), root: str = "") -> None:
        self.patterns = tuple(patterns)
        self._prefix = f"{root}/" if root else ""
        self._expanded = [glob.lstrip("/").replace("{date}", _DATE) + "**" * glob.endswith("/") for glob in patterns]

    def __contains__(self, path: str) -> bool:
        return bool(self.patterns) and self._regex.fullmatch(path) is not None

    def pathspecs(self, magic: str = "") -> list[str]:
        prefix = re.sub(r"([*?[\\])", r"\\\1", self._prefix)
        return [f":(top,glob,icase{magic}){prefix}{glob}" for glob in self._expanded]

    @cached_property
    def _regex(self) -> re.Pattern[str]:
        choices = "|".join("".join(map(_translate, _PIECE.findall(glob))) for glob in self._expanded)
        return re.compile(f"{re.escape(self._prefix)}(?:{choices})", re.IGNORECASE | re.DOTALL)


def _translate(piece: str) -> str:
    if len(piece) > 2 and piece[0] == "[":
        return piece
    return _WILDCARDS.get(piece) or (".*" if piece[0] == "*" else re.escape(piece))
