"""The parts of the catalog, under one policy."""

import os

from gitmem.catalog import decisions, facts, pending, recent, refusals
from gitmem.catalog.database import Database
from gitmem.git.repo import Repo
from gitmem.policy.model import Policy

_REVISION = 1


def open_database(repo: Repo, *, on_disk: bool) -> Database:
    schema = facts.SCHEMA + recent.SCHEMA + decisions.SCHEMA + refusals.SCHEMA + pending.SCHEMA
    return Database(os.path.join(repo.private_dir, "catalog.sqlite") if on_disk else ":memory:", schema, _REVISION)


class Catalog:
    def __init__(self, db: Database, repo: Repo, policy: Policy) -> None:
        self.db = db
        self.facts = facts.Facts(db, repo, policy)
        self.recent = recent.Recent(db, repo, policy)
        self.refusals = refusals.Refusals(db, repo, policy)
        self.decisions = decisions.Decisions(db, repo, policy, self.refusals)
        self.pending = pending.Pending(db)
        # Tiers, limits and reviewers' keys shape every row.
        if db.get("policy") != policy.text:
            for part in (self.facts, self.recent, self.decisions, self.pending):
                part.forget()
            db.set("policy", policy.text)
