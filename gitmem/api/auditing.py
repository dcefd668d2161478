"""History, undo and verification."""

from gitmem.api.base import Base


class Auditing(Base):
    pass
