"""Remotes and forges."""

from gitmem.api.base import Base


class Syncing(Base):
    pass
