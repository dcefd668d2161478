"""A workspace as it stood at another commit, with indexes of its own."""

from gitmem.catalog.database import Database
from gitmem.errors import PolicyError
from gitmem.git.repo import Repo
from gitmem.policy.model import POLICY_FILE, Policy
from gitmem.policy.parse import parse_policy
from gitmem.review.store import Store


class Past(Store):
    """For use within an operation of `store`. With no `name`, its indexes are built afresh, in memory."""

    def __init__(self, store: Store, policy: Policy, name: str | None) -> None:
        self._present = store
        self._name = name
        super().__init__(store.repo, None, store.branch)
        self.in_force = policy

    @property
    def policy(self) -> Policy:
        return self.in_force

    def cache(self, name: str, schema: str, revision: int) -> Database:
        if self._name:
            return self._present.cache(f"{self._name}-{name}", schema, revision)
        return self._caches.setdefault(name, Database(":memory:", schema, revision))


class Policies:
    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._parsed: dict[str, Policy | None] = {}

    def at(self, commit: str | None) -> Policy | None:
        """None where the commit has no policy that can be read."""
        blob = self._repo.trees.file(self._repo.tree_of(commit), POLICY_FILE)
        if blob is None:
            return None
        if blob.oid not in self._parsed:
            try:
                self._parsed[blob.oid] = parse_policy(self._repo.trees.content(blob) or b"")
            except PolicyError:
                self._parsed[blob.oid] = None
        return self._parsed[blob.oid]
