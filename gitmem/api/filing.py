"""Finding facts, and filing new ones."""

from gitmem.api.base import Base


class Filing(Base):
    pass
