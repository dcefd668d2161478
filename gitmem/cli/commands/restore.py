from typing import Any

import click

from gitmem.cli.options import TEXT, in_workspace, workspace
from gitmem.cli.undoing import report, undo_options


@click.command("restore")
@click.argument("path", required=False, type=click.Path())
@click.option("--to", required=True, type=TEXT, metavar="REV|DATE", help="A commit, or a time; a day means its end.")
@undo_options
def command(path: str | None, as_json: bool, **details: Any) -> None:
    """Put a file, a folder or all memory back as it was.

    Deleted files come back too. Unlike `revert`, this drops every later change to those files. It makes one new
    commit, so nothing is lost. The policy is restored only if you name it.

    \b
    Examples:
      gitmem restore playbook.md --to 5bb724b4
      gitmem restore --to "yesterday 18:00" --dry-run
    """
    opened = workspace()
    undo = opened.restore(path and in_workspace(opened, path), **details)
    report(undo, "Restoring to", "Nothing to restore: it is the same now as it was then.", as_json)
