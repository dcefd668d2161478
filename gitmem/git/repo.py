"""One repository: where it is, how it is configured, and its commits."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache

from gitmem.errors import GitError, NotFound
from gitmem.git.commits import Commit, Person, format_commit, local_time, parse_commit, person
from gitmem.git.ignore import IgnoreRules
from gitmem.git.objects import Objects
from gitmem.git.process import Git, output_of
from gitmem.git.refs import Refs
from gitmem.git.trees import Trees
from gitmem.text.entries import decode

_FACTS = ("--show-object-format", "--absolute-git-dir", "--git-common-dir", "--git-path", "objects")
_CONFIG = ("config", "--list", "-z")
_FATAL = 128
NOT_A_WORKSPACE_HINT = "`gitmem inbox` lists your workspaces and -C DIR picks one; `gitmem init` adopts this folder"


class Repo:
    """Not thread-safe: the store lets one operation in at a time."""

    def __init__(self, directory: str, *, inherit: bool = False) -> None:
        if not os.path.isdir(directory):
            raise NotFound(f"{directory} is not a folder", "check the path")
        self.git = Git(os.path.realpath(directory), inherit=inherit)
        with self.git.start(*_CONFIG) as configuring:
            # A bare repo has no top level: Git prints the other facts and then fails.
            facts = self.git.run("rev-parse", *_FACTS, "--show-toplevel", ok=(0, _FATAL))
            if not facts:
                raise self._not_a_repo()
            self.config = _settings(output_of(configuring))
            """Git's configuration as last read, with lower-case section and key names."""
        algorithm, self.git_dir, common_dir, objects_dir, *top = os.fsdecode(facts).rstrip("\n").split("\n")
        self.common_dir = os.path.normpath(os.path.join(self.git.directory, common_dir))
        objects_dir = os.path.normpath(os.path.join(self.git.directory, objects_dir))
        self.bare = not top
        self.root = self.git.directory = os.path.normpath(top[0] if top else self.git_dir)
        self.private_dir = os.path.join(self.common_dir, "gitmem")
        self.scratch_dir = os.path.join(self.private_dir, "scratch")
        self.objects = Objects(self.git, algorithm, objects_dir)
        self.trees = Trees(self.objects)
        self.refs = Refs(self.git, self.objects, self.common_dir)
        self.commit = lru_cache(maxsize=4096)(self._read_commit)
        self._outside: tuple[str, set[str]] = "", set()

    @classmethod
    def create(cls, directory: str) -> "Repo":
        Git(directory).run("init", "--quiet", "--initial-branch=main")
        return cls(directory)

    @cached_property
    def ignore_rules(self) -> IgnoreRules:
        return IgnoreRules(self.git, self.common_dir, self.config.get("core.excludesfile"))

    def read_config_again(self) -> None:
        self.config = _settings(self.git.run(*_CONFIG))

    def configure(self, key: str, value: str | None) -> None:
        """Set a key in the repo's own config, or remove it."""
        if value is None:
            self.git.run("config", "--local", "--unset-all", key, ok=(0, 5))
            self.config.pop(key.lower(), None)
        elif self.config.get(key.lower()) != value:
            self.git.run("config", "--local", "--replace-all", key, value)
            self.config[key.lower()] = value

    @property
    def user(self) -> Person:
        name = os.environ.get("GIT_COMMITTER_NAME") or self.config.get("user.name") or _login()
        email = os.environ.get("GIT_COMMITTER_EMAIL") or self.config.get("user.email")
        return person(name, email or f"{_login()}@localhost")

    def resolve(self, revision: str) -> str:
        info = self.objects.info(revision + "^{commit}")
        if info is None:
            raise NotFound(f"no revision named {revision}", "`git log --oneline` lists them")
        return info.oid

    def tree_of(self, commit: str | None) -> str:
        return self.commit(commit).tree if commit else ""

    def write_commit(self, tree: str, parents: Sequence[str], message: str, author: Person, committer: Person) -> str:
        data = format_commit(tree, parents, author, committer, self._now(), message)
        return self.objects.add("commit", data)

    def commits_between(self, merged: Iterable[str], tips: Iterable[str]) -> list[str]:
        """The commits that `tips` reach and `merged` do not, newest first."""
        self.objects.flush()
        request = "".join([*(f"{tip}\n" for tip in tips), *(f"^{commit}\n" for commit in merged)])
        return self.git.text("rev-list", "--stdin", stdin=request.encode()).split()

    def not_in(self, history: str, tips: Iterable[str]) -> set[str]:
        """Commits that `history` does not reach, among them all such that `tips` reach. Do not change the set."""
        if self._outside[0] != history:
            self._outside = history, set()
        outside, unknown = self._outside[1], []
        for tip in tips:
            if tip not in outside:
                parents = self.commit(tip).parents
                # What stands right on `history` cannot be in it, and Git need not be asked.
                if parents and all(parent == history or parent in outside for parent in parents):
                    outside.add(tip)
                else:
                    unknown.append(tip)
        if unknown:
            outside.update(self.commits_between([history], unknown))
        return outside

    def merge_base(self, one: str, other: str) -> str | None:
        if one == other:
            return one
        self.objects.flush()
        return self.git.text("merge-base", one, other, ok=(0, 1)) or None

    def is_ancestor(self, older: str, newer: str) -> bool:
        return self.merge_base(older, newer) == older

    def patch(self, old_tree: str, new_tree: str) -> bytes:
        """A patch that `git apply` takes. Plumbing reads none of the user's diff settings."""
        old_tree = old_tree or self.objects.add("tree", b"")
        self.objects.flush()
        return self.git.run("diff-tree", "-r", "--patch", "--binary", "-M", old_tree, new_tree)

    def pack_if_due(self) -> None:
        """Let Git pack loose objects and refs, as `git commit` would. It goes on in the background."""
        # Each version of a large flat folder is a large loose tree, so do not wait for Git's usual 6,700 objects.
        sooner = () if "gc.auto" in self.config else ("-c", "gc.auto=2000")
        if self.config.get("maintenance.auto") != "false":
            with suppress(GitError):
                self.git.run(*sooner, "gc", "--auto", "--quiet")

    def close(self) -> None:
        """End the Git processes. They start again when needed."""
        if rules := vars(self).get("ignore_rules"):
            rules.close()
        self.refs.close()
        self.objects.close()

    def _read_commit(self, oid: str) -> Commit:
        return parse_commit(oid, self.objects.read(oid))

    def _now(self) -> str:
        if date := os.environ.get("GIT_COMMITTER_DATE"):
            identity = {"GIT_COMMITTER_NAME": "-x", "GIT_COMMITTER_EMAIL": "x", "GIT_COMMITTER_DATE": date}
            return self.git.run("var", "GIT_COMMITTER_IDENT", env=identity).decode().partition("> ")[2].strip()
        return local_time()

    def _not_a_repo(self) -> Exception:
        try:
            self.git.run("rev-parse")
        except GitError as error:
            if "not a git repository" not in error.message:
                return error
        return NotFound(f"{self.git.directory} is not a gitmem workspace", NOT_A_WORKSPACE_HINT)


def _settings(listed: bytes) -> dict[str, str]:
    return dict(row.partition("\n")[::2] for row in decode(listed).split("\0")[:-1])


def _login() -> str:
    import getpass

    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "owner"
