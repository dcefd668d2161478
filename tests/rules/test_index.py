import pytest

from gitmem import Write

FACT = "# Ana\n\nShe runs the market stall.\n"
INSISTENT = 'format = 1\n[index]\nfiles = ["*/"]\noverflow = "INDEX.md"\n'


@pytest.fixture
def cabinet(make):
    return make({".gitmem.toml": INSISTENT, "MEMORY.md": "# Map\n\n- [Bo](people/bo.md)\n", "people/bo.md": "# Bo\n"})


def found(result):
    return [(one.severity, one.path, one.message) for one in getattr(result, "findings", result) if one.rule == "index"]


def test_a_new_fact_needs_a_pointer(cabinet):
    assert found(cabinet.ws.propose("people/ana.md", FACT)) == [("flag", "people/ana.md", "has no line in the index")]


def test_the_pointer_may_follow_in_a_second_write(cabinet):
    cabinet.ws.propose("people/ana.md", FACT)
    proposal = cabinet.ws.propose("MEMORY.md", "- [Ana](people/ana.md)\n", append=True)
    assert (proposal.joined, proposal.state) == (True, "ready")


@pytest.mark.parametrize(
    ("index", "line"),
    [
        ("MEMORY.md", "- [Ana](people/ana-ruiz.md) — stall"),
        ("MEMORY.md", "- [Ana](./people/Ana-Ruiz.MD#top)\r"),
        ("MEMORY.md", "- `people/ana-ruiz.md`: stall"),
        ("MEMORY.md", "- [[Ana Ruiz]]"),
        ("MEMORY.md", "- [[stallholder]]"),
        ("people/INDEX.md", "- [Ana](ana-ruiz.md)"),
    ],
)
def test_any_way_of_pointing_counts(cabinet, index, line):
    writes = [Write("people/ana-ruiz.md", f"---\nname: stallholder\n---\n{FACT}"), Write(index, f"{line}\n", True)]
    assert found(cabinet.ws.propose(writes)) == []


def test_a_pointer_to_a_namesake_in_another_drawer_does_not_count(cabinet):
    assert len(found(cabinet.ws.propose("systems/bo.md", "# The build host\n"))) == 1


def test_an_index_may_be_a_tree(make):
    files = {"MEMORY.md": "- [More](index_more.md)\n", "index_more.md": "- [A](a.md)\n", "a.md": "A\n", "b.md": "B\n"}
    assert [path for _, path, _ in found(make(files, layout="claude-code").ws.check("all"))] == ["b.md"]


def test_a_new_link_must_lead_somewhere(cabinet):
    text = "- [Cy](people/cy.md)\n- Write `[Title](file.md)`, see notes.md or [the site](https://example.com/a.md).\n"
    (finding,) = cabinet.ws.propose("MEMORY.md", text, append=True).findings
    assert (finding.line, finding.message) == (4, "points at people/cy.md, which does not exist")


def test_a_file_and_its_line_leave_together(cabinet):
    gone, unlisted = Write("people/bo.md"), Write("MEMORY.md", "# Map\n")
    assert found(cabinet.ws.propose([gone], agent="a"))[0][2] == "is gone, but the index still points at it"
    assert found(cabinet.ws.propose([unlisted], agent="b"))[0][1:] == ("people/bo.md", "has no line in the index")
    assert found(cabinet.ws.propose([gone, unlisted], agent="c")) == []


def test_an_old_orphan_can_be_edited(make):
    space = make({".gitmem.toml": INSISTENT, "people/ana.md": FACT})
    assert found(space.ws.propose("people/ana.md", "More.\n", append=True)) == []


@pytest.mark.parametrize(("layout", "severities"), [("cabinet", ["note"]), ("claude-code", ["note"]), ("plain", [])])
def test_pointers_are_asked_for_only_where_the_layout_does(make, layout, severities):
    assert [one[0] for one in found(make(layout=layout).ws.propose("people/ana.md", FACT))] == severities
