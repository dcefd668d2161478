import shutil

import pytest

from gitmem import Workspace
from gitmem.fleet.forks import silent_forks
from gitmem.fleet.registry import members, register

SUPPLIERS = "# Suppliers\n\n- Hill Mill\n- Dairy on the Green\n- Eggs come from Long Farm.\n- Sugar costs $2 a kilo.\n"
GROWN = SUPPLIERS + "- Salt Works\n"


@pytest.fixture
def forks(make):
    def forks(ours, theirs, **options):
        here, there = make(ours, name="here", **options), make(theirs, name="there", **options)
        for space in (here, there):
            register(str(space.root))
        register(f"{there.root}-gone")
        return silent_forks(here.ws, members())

    return forks


def test_copies_that_have_grown_apart_are_reported_by_doctor(forks, make):
    (fork,) = forks({"suppliers.md": SUPPLIERS}, {"lists/Suppliers.MD": GROWN.replace("$2", "$3")})
    assert fork.path == "suppliers.md" and "lists/Suppliers.MD in there" in fork.message
    assert fork.message.endswith("1 changed value")
    findings = make(name="here", init=False).json("doctor")["findings"]
    assert fork.message in [one["message"] for one in findings]


def test_a_skill_is_compared_with_its_own_copy(forks):
    other = "- Knead for ten minutes.\n- Rest the dough.\n- Bake it hot.\n"
    ours = {"skills/buy/SKILL.md": SUPPLIERS, "skills/bake/SKILL.md": other}
    (fork,) = forks(ours, {"skills/order/SKILL.md": GROWN, "skills/bake/SKILL.md": other})
    assert fork.path == "skills/buy/SKILL.md" and "skills/order/SKILL.md" in fork.message


@pytest.mark.parametrize(
    "theirs",
    [
        SUPPLIERS,
        "\ufeff" + SUPPLIERS.replace("\n", "\r\n").replace("- ", "* ").replace("Long Farm", "Long\xa0Farm"),
        SUPPLIERS + "\nLast updated: 2026-03-01\n",
        "# Suppliers\n\n- Ink House\n- Paper Brothers\n- Hill Mill\n- Glue is bought in town.\n",
        SUPPLIERS + "".join(f"- Printer {name}\n" for name in "ABCDEFG"),
    ],
)
def test_equal_copies_and_mere_namesakes_are_not_forks(forks, theirs):
    assert forks({"suppliers.md": SUPPLIERS}, {"suppliers.md": theirs}) == []


@pytest.mark.parametrize("name", ["SOUL.md", "log.md", "archive/suppliers.md", "TOOLS.md"])
def test_an_agents_own_files_may_start_alike(forks, name):
    assert forks({name: SUPPLIERS}, {name: GROWN}) == []


def test_a_runtimes_file_counts_where_the_copies_disagree(forks):
    assert len(forks({"USER.md": SUPPLIERS + "- Salt\n"}, {"USER.md": SUPPLIERS.replace("$2", "$3")})) == 1


@pytest.mark.parametrize("layout", ["cabinet", "four-file", "three-file", "bot", "blocks"])
def test_starter_text_is_no_copy(make, layout):
    spaces = [make(name=name, layout=layout) for name in ("here", "there")]
    for space in spaces:
        register(str(space.root))
        files = [path for path in space.ws.files() if path.endswith(".md")]
        space.commit({path: space.read(path) + f"\n- {space.root.name}\n" for path in files}, "Grow", "--no-verify")
    assert silent_forks(spaces[0].ws, members()) == []


def test_a_clone_is_no_fork_but_a_copied_folder_is(make, tmp_path):
    here = make({"suppliers.md": SUPPLIERS})
    here.git("clone", "-q", ".", tmp_path / "clone")
    Workspace.init(tmp_path / "clone")
    shutil.copytree(here.root, tmp_path / "copy")
    for name in ("clone", "copy"):
        register(str(tmp_path / name))
    here.land("suppliers.md", GROWN)
    (fork,) = silent_forks(here.ws, members())
    assert " in copy:" in fork.message
