from typing import Any

import click

from gitmem import Write
from gitmem.cli.editor import edited, keep, kept_on_error
from gitmem.cli.options import TEXT, in_workspace, json_option, waiver_options, workspace
from gitmem.cli.output import hint, print_json, show
from gitmem.cli.proposals import finding_lines, paths


@click.command("edit")
@click.argument("path", type=click.Path())
@click.option("-m", "--message", default="", type=TEXT, metavar="WHY", help="The commit's message.")
@click.option("--no-edit", is_flag=True, help="Commit the file as it stands in the folder.")
@waiver_options
@json_option
def command(path: str, no_edit: bool, as_json: bool, **details: Any) -> None:
    """Change a memory file yourself, in your editor, and commit it.

    A plain `git commit` does as well. This one can waive a rule, and works from any branch.

    \b
    Examples:
      gitmem edit SOUL.md
      gitmem edit glossary.md --no-edit --allow size --reason "It is meant to be long"
    """
    opened = workspace()
    start = opened.start_edit(in_workspace(opened, path))
    text = start.content if no_edit else edited(opened, start.content or b"", start.path)
    write = Write(start.path, text, seen=start.content)
    with kept_on_error(opened, [write]):
        abandoned = start.content is None and text == b""
        result = opened.edit(*([] if abandoned else [write]), base=start.base, **details)
    blocked = any(finding.severity == "block" for finding in result.findings)
    if blocked:
        keep(opened, [write])
    if as_json:
        print_json(**result._asdict())
    else:
        done = f"Committed {result.commit[:8]}: {paths(result.paths)}" if result.commit else "Nothing changed."
        refused = hint("nothing was committed; to waive a rule, add --allow RULE --reason TEXT")
        show([*finding_lines(result.findings), refused if blocked else done])
    if blocked:
        click.get_current_context().exit(1)
