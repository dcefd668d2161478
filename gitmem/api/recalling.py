"""Loading memory, and keeping it healthy."""

from gitmem.api.base import Base


class Recalling(Base):
    pass
