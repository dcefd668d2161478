"""Reading `.gitmem.toml`. A key that is misspelt is an error, so that no limit is silently off."""

import re
import tomllib
from collections.abc import Collection
from typing import Any, TypeVar

from gitmem.errors import PolicyError
from gitmem.policy.globs import Globs
from gitmem.policy.model import (
    DEFAULT_REVIEW,
    FORMAT,
    POLICY_FILE,
    REVIEWS,
    RULES,
    TIERS,
    Limit,
    Policy,
    RuleSetting,
)
from gitmem.text.measure import UNITS

T = TypeVar("T")
_TYPE_NAMES = {
    str: "text in quotes",
    int: "a whole number",
    bool: "true or false",
    list: "a list",
    dict: "a table",
}
_HINT = f"correct {POLICY_FILE} and commit it; docs/policy.md lists every key"


class Table:
    """One TOML table, whose keys are taken one by one; `finish` refuses any that are left."""

    def __init__(self, values: dict[str, Any], name: str = "", root: str = "") -> None:
        self._values = dict(values)
        self._name = name
        self._known: list[str] = []
        self.root = root

    def names(self) -> list[str]:
        return list(self._values)

    def take(self, key: str, default: T) -> T:
        self._known.append(key)
        value: T = self._values.pop(key, default)
        if type(value) is not type(default):
            raise self.fault(key, f"must be {_TYPE_NAMES[type(default)]}")
        return value

    def choice(self, key: str, choices: Collection[str], default: str) -> str:
        value = self.take(key, default)
        if value != default and value not in choices:
            raise self.fault(key, f"must be one of {', '.join(choices)}")
        return value

    def strings(self, key: str, default: Collection[str] = ()) -> list[str]:
        if isinstance(self._values.get(key), str):
            return [self.take(key, "")]
        values = self.take(key, list(default))
        if not all(isinstance(value, str) for value in values):
            raise self.fault(key, "must be a list of text in quotes")
        return values

    def globs(self, key: str, default: Collection[str] = ()) -> Globs:
        patterns = self.strings(key, default)
        globs = Globs(patterns, self.root)
        try:
            if any("[" in pattern for pattern in patterns):
                _ = "" in globs
        except re.error as error:
            raise self.fault(key, f"has a bad pattern: {error.msg}") from error
        return globs

    def table(self, key: str) -> "Table":
        return Table(self.take(key, dict[str, Any]()), f"{self._name}{key}.", self.root)

    def tables(self, key: str) -> list["Table"]:
        values = self.take(key, list[Any]())
        if not all(isinstance(value, dict) for value in values):
            raise self.fault(key, "must be a list of tables")
        return [Table(value, f"{self._name}{key}.", self.root) for value in values]

    def finish(self, result: T) -> T:
        if self._values:
            raise self.fault(self.names()[0], f"is not a known key; the keys here are {', '.join(self._known)}")
        return result

    def fault(self, key: str, problem: str) -> PolicyError:
        return PolicyError(f"{POLICY_FILE}: `{self._name}{key}` {problem}", _HINT)


def parse_policy(data: bytes) -> Policy:
    try:
        text = data.decode("utf-8-sig")
        top = Table(tomllib.loads(text))
    except (ValueError, RecursionError) as error:
        raise PolicyError(f"{POLICY_FILE} is not valid UTF-8 TOML: {error}", _HINT) from error
    _check_format(top)
    top.root = top.take("root", "").strip("/")
    tiers, review, owners, rules = map(top.table, ("tiers", "review", "owners", "rules"))
    policy = Policy(
        text=text,
        branch=top.take("branch", "") or None,
        layout=top.take("layout", "custom"),
        root=top.root,
        memory=top.globs("memory", ["**/*.md"]),
        exclude=top.globs("exclude"),
        indexes=top.globs("indexes", ["**/MEMORY.md", "**/INDEX.md"]),
        templates=top.globs("templates", ["**/templates/", "**/*template.md"]),
        blocks=top.globs("blocks"),
        tiers=tiers.finish({tier: tiers.globs(tier) for tier in TIERS}),
        review=review.finish({tier: review.choice(tier, REVIEWS, DEFAULT_REVIEW[tier]) for tier in TIERS}),
        limits=tuple(map(_limit, top.tables("limits"))),
        owners={agent: owners.globs(agent) for agent in owners.names()},
        rules=rules.finish({rule: _rule_setting(rules.table(rule)) for rule in RULES}),
        reviewers=_reviewers(top.table("reviewers")),
    )
    return top.finish(policy)


def _check_format(top: Table) -> None:
    version = top.take("format", 0)
    if version > FORMAT:
        raise PolicyError(
            f"{POLICY_FILE} has format {version}, and this gitmem reads format {FORMAT}", "upgrade gitmem"
        )
    if version < 1:
        raise top.fault("format", f"is missing; the file starts with `format = {FORMAT}`")


def _limit(table: Table) -> Limit:
    limit = Limit(
        files=table.globs("files"),
        tiers=tuple(table.strings("tiers")),
        max=table.take("max", 0),
        unit=table.choice("unit", UNITS, ""),
        total=table.take("total", False),
        body_only=table.take("body_only", False),
    )
    table.finish(None)
    if not set(limit.tiers) <= set(TIERS):
        raise table.fault("tiers", f"must be among {', '.join(TIERS)}")
    if limit.max < 1 or not limit.unit or not (limit.tiers or limit.files.patterns):
        raise table.fault("max", "needs a positive number, a `unit`, and `files` or `tiers`")
    return limit


def _rule_setting(table: Table) -> RuleSetting:
    severity: Any = table.choice("severity", ("block", "flag", "note", "off"), "")
    return table.finish(RuleSetting(severity or None, table.globs("exempt")))


def _reviewers(table: Table) -> dict[str, str]:
    keys = {name: table.take(name, "").split() for name in table.names()}
    for name, words in keys.items():
        if len(words) < 2 or not words[0].startswith(("ssh-", "ecdsa-", "sk-")):
            raise table.fault(name, "must be an SSH public key, as in ~/.ssh/id_ed25519.pub")
    return {name: " ".join(words[:2]) for name, words in keys.items()}
