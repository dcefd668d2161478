import sys
from typing import Any

import click

from gitmem import Write
from gitmem.cli.options import TEXT, in_workspace, json_option, origin_options, waiver_options, workspace
from gitmem.cli.proposals import any_stuck, report
from gitmem.policy.model import MAX_FILE_BYTES


@click.command("propose")
@click.argument("path", type=click.Path())
@click.option("--append", is_flag=True, help="Add the text at the end of the file.")
@click.option("--delete", is_flag=True, help="Delete the file.")
@click.option("--move-to", type=TEXT, metavar="PATH", help="Move the file as it is; no text is read.")
@click.option("--base", metavar="REV", help="The revision that was read, so that later changes survive.")
@origin_options
@waiver_options
@json_option
def command(path: str, append: bool, delete: bool, move_to: str | None, as_json: bool, **details: Any) -> None:
    """Propose a file's new text, given on standard input.

    The folder stays as it is until the proposal is approved. A blocked proposal is kept, and the status is 1.

    \b
    Examples:
      echo '- Deploys freeze on Fridays.' | gitmem propose ops.md --append --agent scout -m "From the retro"
      gitmem propose notes/old-host.md --delete -m "That host is gone"
    """
    if append + delete + bool(move_to) > 1:
        raise click.UsageError("--append, --delete and --move-to exclude each other.")
    opened = workspace()
    content = None
    if not delete and not move_to:
        if sys.stdin.isatty():
            click.echo("Type the text, then Ctrl-D.", err=True)
        content = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
    write = Write(in_workspace(opened, path), content, append, move_to and in_workspace(opened, move_to))
    proposals = list(filter(None, [opened.propose([write], **details)]))
    report(
        proposals,
        as_json,
        "Nothing to propose: approved memory already says that.",
        failed=any_stuck(proposals),
    )
