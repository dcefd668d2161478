"""Every test gets real Git, with a private home and identity."""

import os
import shutil

import pytest
from support import CHECKOUT, Space, run

# The two defaults run the whole suite on SHA-256 or reftable repos.
KEPT = ("GIT_SSL_CAINFO", "GIT_DEFAULT_HASH", "GIT_DEFAULT_REF_FORMAT")


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    (home / ".gitconfig").write_text("[user]\n\tname = Owner\n\temail = owner@example.com\n")
    for name in list(os.environ):
        if name.startswith(("GIT_", "GITMEM_", "XDG_", "GITHUB_")) and name not in KEPT:
            monkeypatch.delenv(name)
    for name in ("EDITOR", "VISUAL", "PAGER", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    return home


@pytest.fixture
def make(tmp_path):
    """Makes a folder with these files; adopts it unless `init=False`."""
    made = []

    def make(files=None, *, name="memory", init=True, **options):
        space = Space(tmp_path / name)
        made.append(space)
        space.write_all(files or {})
        return space.init(**options) if init else space

    yield make
    for space in made:
        space.close()


@pytest.fixture
def space(make):
    """A small workspace with every tier."""
    return make(
        {
            ".gitmem.toml": (
                'format = 1\nbranch = "main"\nmemory = ["**/*.md", "*.json"]\n'
                'limits = [{ files = ["MEMORY.md"], max = 200, unit = "lines" },\n'
                '          { tiers = ["knowledge"], max = 20_000, unit = "characters" }]\n'
                '[tiers]\nidentity = ["SOUL.md"]\nstate = ["active.md", "current-task.json"]\n'
                'log = ["log/*.md"]\narchive = ["archive/"]\n'
            ),
            "SOUL.md": "# Soul\n\nBe brief, warm and exact with every customer.\n",
            "MEMORY.md": "# Index\n\n- [Refunds](refunds.md) — when money goes back\n",
            "refunds.md": (
                "# Refunds\n\n"
                "- Orders can be refunded within 30 days of purchase.\n"
                "- Refunds above $50 need the manager's approval.\n"
                "- Custom cakes are never refunded once baking has started.\n"
            ),
            "active.md": "# Active\n\n- Draft the spring menu.\n",
            "log/2026-03-01.md": "- Opened the shop.\n",
        }
    )


@pytest.fixture
def source_repo(tmp_path):
    """The project as it stands in the checkout, committed to a repo of its own."""
    source = tmp_path / "source"
    listing = run(["git", "-c", "safe.directory=*", "ls-files", "-co", "--exclude-standard"], CHECKOUT)
    for name in listing.stdout.splitlines():
        if (CHECKOUT / name).exists():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(CHECKOUT / name, source / name)
    for words in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Source"]):
        run(["git", *words], source)
    return source
