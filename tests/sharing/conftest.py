"""Two machines and a bare remote."""

import pytest
from support import Space, run


class Fleet:
    def __init__(self, first, folder):
        self.folder = folder
        self.remote = Space(folder / "remote.git")
        self.remote.git("init", "-q", "--bare", "-b", "main")
        self.a = first
        self._clones = []
        first.git("remote", "add", "origin", self.remote.root)

    def clone(self, name, url=None):
        run(["git", "clone", "-q", url or self.remote.root, name], self.folder)
        clone = Space(self.folder / name).init()
        clone.git("config", "user.name", name.title())
        self._clones.append(clone)
        return clone

    def start(self):
        self.sync(self.a)
        self.b = self.clone("bea")
        return self

    @staticmethod
    def sync(*spaces):
        for space in spaces:
            result = space.ws.sync()
            assert not result.obstacles, result.obstacles
        return result

    @staticmethod
    def branches(space):
        return dict(row.split() for row in space.git("branch", "--format=%(refname:short) %(objectname)").splitlines())

    @staticmethod
    def queue(space):
        return {one.id: one.state for one in space.ws.proposals()}

    def settle(self):
        """Sync both machines, and check that all three places agree and that nothing is left to do."""
        self.sync(self.a, self.b, self.a)
        assert self.branches(self.a) == self.branches(self.b) == self.branches(self.remote)
        assert self.queue(self.a) == self.queue(self.b)
        assert self.a.is_clean() and self.b.is_clean()
        again = self.sync(self.b)
        assert not any(again.received) and not any(again.sent)

    def close(self):
        for space in (self.remote, *self._clones):
            space.close()


@pytest.fixture
def new_fleet(space, tmp_path):
    """One machine, with an empty remote."""
    fleet = Fleet(space, tmp_path)
    yield fleet
    fleet.close()


@pytest.fixture
def fleet(new_fleet):
    return new_fleet.start()
