"""Input past a limit is refused by a process that has far less memory than the input's size."""

import sys

import pytest
from support import GITMEM, run

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on address space")
GIGABYTE = 1 << 30


def capped(space, script, status=1):
    shell = f'gitmem() {{ {" ".join(GITMEM)} "$@"; }}; ulimit -v 400000; {script}'
    return run(["sh", "-c", shell], space.root, status=status).output


def huge(space, path):
    with open(space.root / path, "wb") as sparse:
        sparse.truncate(GIGABYTE)


def test_endless_input_is_refused(space):
    assert "16 MB" in capped(space, "yes | gitmem propose notes.md")
    assert "4,000 characters" in capped(space, "yes | gitmem remember -")
    assert space.ws.proposals() == []


@pytest.mark.parametrize("command", ["capture", "check", "check --all"])
def test_a_huge_file_is_named_and_left_in_the_folder(space, command):
    huge(space, "dump.md")
    assert "16 MB" in capped(space, f"gitmem {command}")
    assert (space.root / "dump.md").stat().st_size == GIGABYTE


def test_adoption_leaves_a_huge_file_out(make):
    space = make({"notes.md": "- The oven is hot.\n"}, init=False)
    huge(space, "dump.md")
    assert "16 MB" in capped(space, "gitmem init", status=0)
    assert space.git("ls-files").split() == [".gitmem.toml", "notes.md"]


def test_a_path_that_is_too_deep_is_refused(space):
    assert "32 folders" in capped(space, f"echo Deep | gitmem propose {'a/' * 20_000}notes.md")
