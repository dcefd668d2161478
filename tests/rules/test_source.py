import pytest

from gitmem import Write

PRICE = "The wholesale price of a loaf is $4.\n"


@pytest.fixture
def cabinet(make):
    return make({"business/old.md": f"# Old\n\n{PRICE}"}, layout="cabinet")


def found(result):
    return [one.severity for one in getattr(result, "findings", result) if one.rule == "source"]


def test_a_fact_with_no_source_is_noted_once(cabinet):
    text = "- The mill delivers every second Tuesday.\n- The van is serviced by the garage next door.\n"
    assert found(cabinet.ws.propose("business/mill.md", text)) == ["note"]


def test_an_amount_with_no_source_is_flagged_in_any_currency(cabinet):
    amounts = ["$1,200", "1.200\xa0€", "£30", "USD 40", "40 euros", "12k EUR", "3万元", "500円"]
    text = "".join(f"- Rent {number}: {amount}\n" for number, amount in enumerate(amounts))
    assert found(cabinet.ws.propose("business/rent.md", text)) == ["flag"] * len(amounts)


@pytest.mark.parametrize(
    "text",
    [
        "The rent is $900 a month.\n\nSource: the lease\n",
        "\ufeffThe rent is $900 a month.\r\n**Source:**\xa0the lease",
        "---\nsource: the lease\n---\nThe rent is $900 a month.\n",
        "The rent is $900 a month (source: the lease).\n",
        "The rent is $900 a month, see books/2026.csv\n",
        "The rent is $900 a month: https://example.com/lease\n",
        "房租是每月900元。\n\n来源：租约\n",
        "```\necho $1\n```\n\nPass `$1`.\n",
    ],
)
def test_any_way_of_naming_a_source_counts(cabinet, text):
    assert found(cabinet.ws.propose("business/rent.md", text)) == []


def test_an_empty_source_line_names_nothing(cabinet):
    assert found(cabinet.ws.propose("business/rent.md", "The rent is $900 a month.\n\nSource:\n")) == ["flag"]


def test_old_and_moved_amounts_are_left_alone_but_listed(cabinet):
    assert found(cabinet.ws.propose("business/old.md", "Rye too.\n", append=True, agent="a")) == []
    assert found(cabinet.ws.propose([Write("business/old.md", move_to="business/loaf.md")], agent="b")) == []
    assert found(cabinet.ws.check("all")) == ["flag"]


def test_sources_are_asked_for_only_where_the_policy_does(cabinet, make):
    assert found(cabinet.ws.propose("active.md", PRICE, append=True)) == []
    assert found(make(name="plain", layout="plain").ws.propose("business/loaf.md", PRICE)) == []


def test_a_proposals_own_source_covers_it(cabinet):
    rent = cabinet.ws.propose("business/rent.md", "The rent is $900 a month.\n", source="the lease")
    assert found(rent) == found(cabinet.ws.diff(rent.id).proposal) == []
