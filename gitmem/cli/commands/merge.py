import click

from gitmem.cli.options import json_option, proposals_argument, workspace
from gitmem.cli.proposals import any_refused, report


@click.command("merge")
@proposals_argument
@json_option
def command(proposals: tuple[str, ...], as_json: bool) -> None:
    """Merge all that is approved and unchanged since.

    \b
    Example:
      gitmem approve refund --no-merge && gitmem merge
    """
    outcomes = workspace().merge(*proposals)
    report(outcomes, as_json, "Nothing approved is waiting to be merged.", failed=any_refused(outcomes))
