import pytest
from support import rules


@pytest.fixture
def bot(make):
    return make({"log.md": "# Log\n\nan old line in no form\n"}, layout="bot")


def test_a_record_passes_however_it_is_typed(bot):
    lines = [
        "1 | Price drop | 2026-03-01 | told the owner",
        "- 2|Outage|2026-03-01 14:00|ran a | b\r",
        "3\xa0|\xa0涨价\xa0|\xa02026-03-02\xa0|\xa0已通知",
        "\n## March\n\n<!-- a comment\nof two lines -->\n",
        "| id | title | date | result |\n|---|---|---|---|\n| 4 | Sale | 2026-03-03 | skipped |",
    ]
    assert rules(bot.ws.propose("log.md", "\n".join(lines), append=True)) == []


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ("Handled the price drop", "has 1 of the 4 fields"),
        ("1 | Price drop | told the owner", "has 3 of the 4 fields"),
        (" | Price drop | 2026-03-01 | told | twice", "`date`"),
        ("1 |  | 2026-03-01 | told", "nothing in the field `title`"),
        ("1 | Price drop | 1 March | told", "`date`"),
        ("1 | Price drop | 2026-02-30 | told", "`date`"),
        ("1 | Price drop | 2026-03-01 | told\nthe owner about it", "has 1 of the 4 fields"),
    ],
)
def test_any_other_line_is_blocked_and_kept(bot, line, fault):
    proposal = bot.ws.propose("log.md", f"{line}\n", append=True)
    (finding,) = proposal.findings
    assert (proposal.state, finding.rule) == ("blocked", "log-format")
    assert fault in finding.message
    assert "id | title | date | result" in finding.hint


def test_old_lines_are_only_listed(bot):
    assert [(one.rule, one.line) for one in bot.ws.check("all")] == [("log-format", 3)]


def test_other_logs_are_free(space):
    assert rules(space.ws.propose("log/2026-03-01.md", "Anything at all\n", append=True)) == []
